from django.contrib.auth.views import LogoutView
from django.urls import path

from guard.web import accounts, assets, dashboard, prompts

urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
    path("prompts/<slug:prompt_id>/", prompts.whole_card, name="prompt"),
    path("prompts/<slug:prompt_id>/answer/", prompts.answer, name="answer"),
    path("login/", accounts.SignIn.as_view(), name="login"),
    path("login/<slug:secret>/", accounts.sign_in_with_link, name="login-link"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", accounts.SetPassword.as_view(), name="password"),
    path("session/", accounts.session_probe, name="session"),
    path("static/<path:path>", assets.static_file),
]
