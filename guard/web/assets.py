"""Static files, served from the installed packages with DEBUG off and no collectstatic step."""

import mimetypes
import zlib
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.core.exceptions import SuspiciousFileOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

# Python's built-in table only: the Windows registry often calls JavaScript text/plain.
_TYPES = mimetypes.MimeTypes()


@login_not_required
@require_safe
def static_file(request: HttpRequest, path: str) -> HttpResponse:
    try:
        content = Path(finders.find(path) or "").read_bytes()
    except (OSError, ValueError, SuspiciousFileOperation):
        raise Http404 from None
    headers = {"ETag": f'"{zlib.crc32(content):x}"', "Cache-Control": "no-cache"}
    response = HttpResponse(content, content_type=_TYPES.guess_type(path)[0], headers=headers)
    return get_conditional_response(request, etag=headers["ETag"], response=response) or response
