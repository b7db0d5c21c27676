"""Who gets in. Every request passes the guard before any page sees it.

The token is the first part of every address. There is no cookie, since a browser would send one
to every other port of this computer too.
"""

import hashlib
import hmac
import secrets
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

HOST = "127.0.0.1"
REPORTS = "/report/"
REPORT_RIGHTS = "allow-scripts allow-downloads allow-modals"

_HEADERS = {
    "Cache-Control": "no-store",
    # With no referrer at all, a browser would also hide the origin of the app's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_PAGE_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# The sandbox gives a report an origin of its own, also where it is opened in a tab.
_REPORT_POLICY = (
    f"sandbox {REPORT_RIGHTS}; default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline' 'unsafe-eval'; form-action 'none'; frame-ancestors 'self'"
)
_REFUSAL = "This address does not open leanfit. Start leanfit again, and use the page it opens.\n"


class Guard:
    """A WSGI wrapper that admits a request only with the token, to this host, from this app."""

    def __init__(self, site: WSGIApplication) -> None:
        self._site = site
        self.token = secrets.token_urlsafe(24)

    def report_address(self, path: str) -> str:
        """Return an address that opens this one report.

        A report's script can read its own address, which therefore must not hold the token.
        The query tells that script to name the app's fields in place of flags.
        """
        return f"/{self._report_key(path)}{path}?app"

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        key, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        path = slash + rest
        is_report = path.startswith(REPORTS)
        policy = _REPORT_POLICY if is_report else _PAGE_POLICY

        def with_headers(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            ours = _HEADERS | {"Content-Security-Policy": policy}
            others = [header for header in headers if header[0] not in ours]
            return start_response(status, [*others, *ours.items()], *error)

        wanted = self._report_key(path) if is_report else self.token
        if not (hmac.compare_digest(key.encode(), wanted.encode()) and _is_same_origin(environ)):
            return Response(_REFUSAL, 403)(environ, with_headers)
        return self._site(environ | {"SCRIPT_NAME": f"/{key}", "PATH_INFO": path}, with_headers)

    def _report_key(self, path: str) -> str:
        return hmac.new(self.token.encode(), path.encode(), hashlib.sha256).hexdigest()[:32]


def _is_same_origin(environ: WSGIEnvironment) -> bool:
    """Tell whether the host is this server and, for a change, whether one of its pages asks."""
    host, port = environ.get("HTTP_HOST"), environ["SERVER_PORT"]
    if host not in (f"{HOST}:{port}", f"localhost:{port}"):
        return False
    only_reads = environ["REQUEST_METHOD"] in ("GET", "HEAD")
    return only_reads or environ.get("HTTP_ORIGIN") == f"http://{host}"
