"""A real HTTP server on loopback, with a request log, ETags and injectable faults."""

import hashlib
import json
import socket
import ssl
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    status: int = 0  # of the answer

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def token(self) -> str | None:
        return self.headers.get("Authorization", "").partition(" ")[2] or self.headers.get("PRIVATE-TOKEN")


@dataclass
class Response:
    """An iterable body is sent as it comes, with no length, and the connection is then closed.

    With status 0 the body is all that is sent: it must hold the status line and headers.
    """

    status: int = 200
    body: bytes | Iterable[bytes] = b""
    headers: dict[str, str] = field(default_factory=dict)


Fault = Callable[[Request, Response], Response]  # from the right answer to the one that is sent


def json_response(value, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(
        status, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})}
    )


def redirect(location: str, status: int = 302) -> Response:
    return Response(status, headers={"Location": location})


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


@dataclass
class _Injection:
    fault: Fault
    match: str
    times: int | None


class Server:
    """Serves `pages` by path. Listens from construction; use it in a `with`, or call `stop`."""

    def __init__(
        self, *, address: str = "127.0.0.1", port: int = 0, tls: ssl.SSLContext | None = None
    ) -> None:
        self.pages: dict[str, str | bytes | Response] = {}
        self.requests: list[Request] = []
        self.etags = True
        self._injections: list[_Injection] = []
        self._lock = threading.RLock()
        self._http = _HttpServer((address, port), self, tls)
        self.port = self._http.server_address[1]
        self.host = f"{address}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_) -> None:
        self.stop()

    def stop(self) -> None:
        self._http.shutdown()
        self._http.server_close()
        for connection in list(self._http.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def inject(self, fault: Fault, *, match: str = "", times: int | None = None) -> None:
        """Spoils answers where the path or query contains `match`: `times` times, or until `heal`."""
        with self._lock:
            self._injections.append(_Injection(fault, match, times))

    def heal(self) -> None:
        with self._lock:
            self._injections.clear()

    def answer(self, request: Request) -> Response:
        page = self.pages.get(request.path, Response(404))
        return (
            page if isinstance(page, Response) else self.conditional(request, Response(body=as_bytes(page)))
        )

    def conditional(self, request: Request, response: Response) -> Response:
        if response.status != 200 or not self.etags:
            return response
        etag = f'W/"{hashlib.sha256(response.body).hexdigest()[:32]}"'
        if request.headers.get("If-None-Match") == etag:
            return Response(304, headers={"ETag": etag})
        return Response(200, response.body, {**response.headers, "ETag": etag})

    def serve(self, request: Request) -> Response:
        with self._lock:
            self.requests.append(request)
            response = self.answer(request)
            injection = next(
                (i for i in self._injections if i.match in request.target and i.times != 0), None
            )
            if injection and injection.times:
                injection.times -= 1
        if injection:
            response = injection.fault(request, response)
        request.status = response.status
        return response


class _HttpServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address, owner: Server, tls: ssl.SSLContext | None) -> None:
        super().__init__(address, _PageHandler)
        self.owner = owner
        self.connections: set[socket.socket] = set()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def server_bind(self) -> None:
        # The default also looks up the address's name.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class _PageHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with suppress(OSError):  # a client that hangs up is what many tests are about
            super().handle()
        self.server.connections.discard(self.connection)

    def log_message(self, *_) -> None:
        pass

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.server.owner.serve(Request(self.command, self.path, self.headers))
        whole = isinstance(response.body, bytes)
        self.close_connection = not whole
        if response.status:
            self.send_response(response.status)
            framing = {"Content-Length": str(len(response.body))} if whole else {"Connection": "close"}
            for name, value in {**framing, **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
        for chunk in [response.body] if whole else response.body:
            self.wfile.write(chunk)

    def do_POST(self) -> None:
        self.do_GET()
