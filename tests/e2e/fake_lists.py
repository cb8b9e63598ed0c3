"""DNS and HTTP servers that reply as a test tells them to, and mail to ask them about."""

import json
import socket
import socketserver
import struct
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import address, free_port, make_mail

A, CNAME, SOA, TXT = 1, 5, 6, 16
SILENCE = None


@dataclass
class Packet:
    """A reply. Each record is (type, data) or (type, data, owner)."""

    records: tuple = ()
    rcode: int = 0
    flags: int = 0x8180
    soa: bool = False


NXDOMAIN, SERVFAIL, REFUSED = Packet(rcode=3, soa=True), Packet(rcode=2), Packet(rcode=5)
NODATA, REFERRAL, TRUNCATED = Packet(soa=True), Packet(flags=0x8100), Packet(flags=0x8380)


def wire_name(name):
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0"


def codes(*addresses):
    return Packet(tuple((A, socket.inet_aton(one)) for one in addresses))


def text(words):
    return Packet(((TXT, bytes([len(words)]) + words),))


def reverse(ip):
    return ".".join(reversed(ip.split(".")))


@dataclass
class Question:
    name: str
    type: int
    tcp: bool


class _Threaded:
    """Serves self._servers while it is entered."""

    def __enter__(self):
        for server in self._servers:
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for server in self._servers:
            server.shutdown()
            server.server_close()


class FakeDns(_Threaded):
    """reply(question) gives a Packet or SILENCE. Questions are kept in asked."""

    def __init__(self, reply):
        self.reply, self.asked, self.port = reply, [], free_port()
        self.address = address(self.port)
        where = ("127.0.0.1", self.port)
        udp = socketserver.UDPServer(where, self._datagram)
        udp.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        self._servers = [udp, socketserver.ThreadingTCPServer(where, self._stream)]

    def product(self, name="list", input="ip", **settings):
        located = {"name": name, "type": "dns", "input": input, "zone": "bl.test"}
        return located | {"resolvers": [self.address]} | settings

    def names(self):
        return [question.name for question in self.asked if question.type == A]

    def _datagram(self, request, client, _):
        if reply := self._answer(request[0], tcp=False):
            request[1].sendto(reply, client)

    def _stream(self, connection, *_):
        with connection.makefile("rb") as stream:
            while length := stream.read(2):
                reply = self._answer(stream.read(int.from_bytes(length)), tcp=True)
                connection.sendall(len(reply).to_bytes(2) + reply)

    def _answer(self, query, tcp):
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1 : at + 1 + query[at]].decode())
            at += 1 + query[at]
        question = Question(".".join(labels), int.from_bytes(query[at + 1 : at + 3]), tcp)
        self.asked.append(question)
        if (packet := self.reply(question)) is SILENCE:
            return None
        records = [*packet.records, *[(SOA, b"\0\0" + bytes(20))] * packet.soa]
        counts = (1, len(packet.records), packet.soa, 0)
        reply = query[:2] + struct.pack("!5H", packet.flags | packet.rcode, *counts)
        reply += query[12 : at + 5]
        for kind, data, *owner in records:
            reply += wire_name(*owner) if owner else b"\xc0\x0c"
            reply += struct.pack("!2HIH", kind, 1, 60, len(data)) + data
        return reply


def zone(entries):
    """A reply function for a healthy list under bl.test, of replies by what precedes the zone."""
    entries = {"2.0.0.127": codes("127.0.0.2"), "test": codes("127.0.0.2")} | entries

    def reply(question):
        found = entries.get(question.name.removesuffix(".bl.test"), NXDOMAIN)
        return found(question) if callable(found) else found

    return reply


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: str
    client: tuple


class FakeApi(_Threaded):
    """reply(request) gives (status, body) or (status, body, headers); a body that is not text is
    sent as JSON. Requests are kept in asked."""

    def __init__(self, reply):
        self.reply, self.asked, self.port = reply, [], free_port()
        self.base = f"http://{address(self.port)}"
        server = _ApiServer(("127.0.0.1", self.port), _ApiHandler)
        server.api = self
        self._servers = [server]

    def product(self, name="api", input="ip", **settings):
        located = {"name": name, "type": "http", "input": input, "url": self.base + "/{item}"}
        return located | {"listed_if": {"pointer": "/score", "at_least": 50}} | settings

    def items(self):
        return [request.path[1:] for request in self.asked]


class _ApiServer(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """The lab hangs up on replies that are too large or too slow."""


class _ApiHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = Request(self.command, self.path, dict(self.headers), body, self.client_address)
        self.server.api.asked.append(request)
        status, content, *headers = self.server.api.reply(request)
        data = (content if isinstance(content, str) else json.dumps(content) + "\n").encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **dict(*headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def import_ips(lab, ips, category="spam"):
    """One mail from each address; returns their sources."""
    return lab.import_mails([make_mail(ip=ip) for ip in ips], category)


def outcomes(lab, product, *args):
    """In the order in which the mails were imported."""
    trials = lab.trials("--product", product, *args)
    return [trial["outcome"] for trial in sorted(trials, key=lambda trial: int(trial["id"]))]


def look_up(lab, *items, **options):
    """By item, the answer of the lookup command, or the cause if there is none."""
    done = lab.run("lookup", "--format", "json", *items, **options)
    rows = map(json.loads, done.stdout.splitlines())
    return {row["item"]: row["cause"] or row["answer"] for row in rows}
