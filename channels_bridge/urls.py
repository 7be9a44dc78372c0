from django.urls import include, path

from channels_bridge.runtime import channel_names

urlpatterns = [path(f"{name}/", include(f"channels_bridge.{name}.urls")) for name in channel_names()]
