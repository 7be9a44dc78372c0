from django.urls import path

from channels_bridge.telegram import views

app_name = "telegram"
urlpatterns = [
    path("", views.panel, name="panel"),
    path("token/", views.set_token, name="token"),
    path("forget/", views.forget_token, name="forget"),
    path("pair/", views.offer_code, name="pair"),
]
