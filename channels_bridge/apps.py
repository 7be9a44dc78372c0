from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ChannelsBridgeConfig(AppConfig):
    name = "channels_bridge"
    verbose_name = _("Channels")
