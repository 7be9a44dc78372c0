"""One JSON request to the server. Anything but a well-formed answer raises."""

import http.client
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from guard.client.home import server_url, setting
from guard.client.language import gettext as _
from guard.client.launcher import jmax_command

QUICK_SECONDS = 10.0


class JmaxError(Exception):
    """JMAX gave no decision, so the action must not run."""


def request(
    method: str,
    path: str,
    payload: Mapping[str, object] | None = None,
    *,
    url: str | None = None,
    token: str | None = None,
    timeout: float | None = QUICK_SECONDS,
) -> dict[str, Any]:
    """`timeout` is for the answer; None waits for as long as the owner takes."""
    url = url or server_url()
    token = token or setting("JMAX_TOKEN")
    try:
        address = urlsplit(url)
        kind = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}[address.scheme]
        connection = kind(address.netloc, timeout=QUICK_SECONDS)
    except (KeyError, ValueError, http.client.InvalidURL):
        raise JmaxError(_("JMAX_URL is not an http or https address: %(url)s") % {"url": url}) from None
    try:
        connection.connect()
        connection.sock.settimeout(timeout)
        connection.request(
            method,
            address.path.rstrip("/") + path,
            None if payload is None else json.dumps(payload).encode(),
            {"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
        )
        response = connection.getresponse()
        answer = json.loads(response.read())
    except (OSError, ValueError, http.client.HTTPException):
        answer = None
    finally:
        connection.close()
    if not isinstance(answer, dict):
        raise JmaxError(
            _("JMAX does not answer at %(url)s. Start it with: %(command)s")
            % {"url": url, "command": jmax_command("serve")}
        )
    if response.status != http.client.OK:
        raise JmaxError(str(answer.get("error") or f"HTTP {response.status}"))
    return answer
