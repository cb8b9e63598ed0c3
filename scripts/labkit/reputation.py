"""A small HTTP reputation service."""

import json
import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qs, urlsplit

from .net import address, free_port


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    service: "Reputation"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        service = self.server.service
        item = parse_qs(urlsplit(self.path).query).get("item", [""])[0]
        if service.key and self.headers["Key"] != service.key:
            self._answer(401, {"error": "wrong key"})
        elif not item:
            self._answer(400, {"error": "no item"})
        else:
            service.asked.append(item)
            self._answer(200, {"data": {"item": item, "score": service.scores.get(item, 0)}})

    def _answer(self, status: int, content: object) -> None:
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Reputation:
    """Answers GET /check?item=X with {"data": {"score": N}}; an unknown item scores 0.
    With a key, it wants that in the header Key. A context manager."""

    def __init__(self, scores: Mapping[str, int], key: str = "") -> None:
        self.port = free_port()
        self.address = address(self.port)
        self.scores, self.key = scores, key
        self.asked: list[str] = []

    def product(self, name: str, input: str, **settings: object) -> dict[str, object]:
        return {
            "name": name,
            "type": "http",
            "input": input,
            "url": f"http://{self.address}/check?item={{item}}",
            "listed_if": {"pointer": "/data/score", "at_least": 50},
            **settings,
        }

    def __enter__(self) -> Self:
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.service = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
