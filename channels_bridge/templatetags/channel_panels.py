from django import template

from channels_bridge.runtime import channel_names
from channels_bridge.voice import recognizer

register = template.Library()


@register.simple_tag
def channel_panels() -> list[str]:
    return [f"channels/{name}/panel.html" for name in channel_names()]


@register.simple_tag
def voice_install_command() -> str:
    """Empty when speech recognition is installed."""
    return "" if recognizer.is_installed() else recognizer.install_command()
