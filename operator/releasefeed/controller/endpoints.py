"""The metrics and probe endpoints."""

import threading
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import AF_INET, AF_INET6, has_dualstack_ipv6

from prometheus_client import CollectorRegistry, start_http_server

from releasefeed.controller.options import Address

# Gives what is wrong, or None.
Probe = Callable[[], str | None]


def serve_metrics(address: Address, registry: CollectorRegistry) -> None:
    start_http_server(address[1], _host(address), registry)


def serve_probes(address: Address, probes: Mapping[str, Probe]) -> None:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            if self.path not in probes:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            problem = probes[self.path]()
            self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"{problem or 'ok'}\n".encode())

        def log_message(self, format: str, *args: object) -> None:
            """A kubelet asks every few seconds."""

    class Server(ThreadingHTTPServer):
        address_family = AF_INET6 if ":" in _host(address) else AF_INET

    server = Server((_host(address), address[1]), Handler)
    threading.Thread(target=server.serve_forever, name="probes", daemon=True).start()


def _host(address: Address) -> str:
    """No host means every address, of both families: a cluster may have only IPv6."""
    return address[0] or ("::" if has_dualstack_ipv6() else "0.0.0.0")
