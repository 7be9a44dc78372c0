from django import template

from guard import wording
from guard.display import one_line
from guard.live import sentences
from guard.live.gate import gate

register = template.Library()

register.filter("reason_label", wording.reason_label)
register.filter("kind_label", wording.kind_label)
register.filter("channel_label", sentences.channel_label)
register.filter("duration", sentences.duration)
register.filter("one_line", one_line)


@register.simple_tag
def autopilot_is_on() -> bool:
    return gate.switch.is_on
