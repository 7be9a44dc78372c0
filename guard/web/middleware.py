from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from guard.owner import is_owner

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class PageHeadersMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
        if not response.has_header("Cache-Control"):
            # A stored page would show a switch as it once was.
            add_never_cache_headers(response)
        return response


class OwnerRequiredMiddleware(MiddlewareMixin):
    """Every view needs the owner's session unless it is marked `login_not_required`."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: object) -> HttpResponse | None:
        if not getattr(view, "login_required", True) or is_owner(request.user):
            return None
        if getattr(request, "htmx", False):
            return HttpResponseClientRedirect(reverse("login"))
        return redirect_to_login(request.get_full_path())
