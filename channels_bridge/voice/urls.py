from django.urls import path

from channels_bridge.voice import views

app_name = "voice"
urlpatterns = [
    path("prepare/", views.prepare, name="prepare"),
    path("read/", views.read, name="read"),
    path("hear/", views.hear, name="hear"),
]
