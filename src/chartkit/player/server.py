"""The server behind `chartkit play`. It answers this machine alone, from a fixed list."""

import json
import re
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qs

from chartkit.errors import ChartkitError
from chartkit.player import static_files
from chartkit.player.song import Song

ADDRESS = "127.0.0.1"
# A page elsewhere can point a name of its own at this address, but its requests then bear that
# name. Any port will do, since a tunnel may change it.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingTCPServer):
    """Listens from the moment that it is made; port 0 takes any free one."""

    daemon_threads = True
    request_queue_size = 64  # a browser asks for all the modules at once
    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use

    def __init__(self, song: Song, port: int = 0) -> None:
        self.song = song
        self.files = static_files()
        try:
            super().__init__((ADDRESS, port), _Handler)
        except OSError as error:
            raise ChartkitError(f"cannot listen on port {port}: {error.strerror}") from error

    @property
    def url(self) -> str:
        return f"http://{ADDRESS}:{self.server_address[1]}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a tab was closed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        try:
            status, media_type, body = self._answer()
        except (ChartkitError, OSError) as error:
            status, media_type = HTTPStatus.UNPROCESSABLE_ENTITY, "text/plain"
            body = str(error).encode(errors="replace")
        self.send_response(status)
        charset = "; charset=utf-8" if media_type.startswith("text/") else ""
        own = {"Content-Type": media_type + charset, "Content-Length": str(len(body))}
        for name, value in (_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _answer(self) -> tuple[HTTPStatus, str, bytes]:
        if not _OWN_HOST.fullmatch(self.headers.get("Host", "")):
            return HTTPStatus.FORBIDDEN, "text/plain", b"Open this page as 127.0.0.1 or localhost."
        name, _, query = self.path.removeprefix("/").partition("?")
        if path := self.server.files.get(name or "index.html"):
            return HTTPStatus.OK, _TYPES[path.suffix], path.read_bytes()
        if name == "song.json":
            state = self.server.song.state(have=parse_qs(query).get("have", [""])[0])
            return HTTPStatus.OK, "application/json", json.dumps(state).encode()
        if audio := self.server.song.audio(name):
            return HTTPStatus.OK, "audio/wav", audio
        return HTTPStatus.NOT_FOUND, "text/plain", b"Not found."

    def log_message(self, format: str, *args: Any) -> None:
        """The page asks twice a second, which is no news."""
