"""Filters that answer on the spot, scripted for their faults."""

import contextlib
import socketserver
import struct
import threading
from http.server import BaseHTTPRequestHandler

from labkit.net import address, free_port


class Server:
    """Runs handle(reader, writer) for each connection, at a port or at a socket's path."""

    def __init__(self, handle, path=None):
        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                with contextlib.suppress(ConnectionError):
                    handle(self.rfile, self.wfile)

        self._listen(Handler, path)

    def _listen(self, handler, path=None):
        if path:
            self.address = str(path)
            self._server = socketserver.ThreadingUnixStreamServer(self.address, handler)
        else:
            port = free_port()
            self.address = address(port)
            self._server = socketserver.ThreadingTCPServer(("127.0.0.1", port), handler)
        self._server.daemon_threads = True

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class FakeApi(Server):
    """answer(mail) gives a status and a body. requests has each one's path, header and body."""

    def __init__(self, answer):
        requests = self.requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                mail = self.rfile.read(int(self.headers["Content-Length"]))
                requests.append((self.path, self.headers, mail))
                status, body = answer(mail)
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._listen(Handler)


class FakeSpamd(Server):
    """answer(mail) gives the whole reply. requests has each one's lines, and its mail.
    It says that it does not learn by itself."""

    def __init__(self, answer, path=None):
        self.requests = []

        def handle(reader, writer):
            lines = [line.decode().strip() for line in iter(reader.readline, b"\r\n")]
            mail = reader.read(int(lines[-1].removeprefix("Content-length: ")))
            if lines[0].startswith("HEADERS"):
                writer.write(b"SPAMD/1.1 0 EX_OK\r\n\r\nX-Spam-Status: Yes autolearn=disabled\r\n")
                return
            self.requests.append((lines, mail))
            writer.write(answer(mail))

        super().__init__(handle, path)


def packet(letter, data=b""):
    return struct.pack(">I", len(data) + 1) + letter + data


class FakeMilter(Server):
    """Answers every step, as libmilter does: with what answer(letter, subject) gives, or else with
    "continue". sessions has the packets of each connection."""

    def __init__(self, answer, version=6, options=0, path=None):
        self.sessions = []

        def handle(reader, writer):
            self.sessions.append(seen := [])
            subject = ""
            while length := reader.read(4):
                whole = reader.read(struct.unpack(">I", length)[0])
                letter, data = whole[:1], whole[1:]
                seen.append((letter, data))
                if letter == b"L" and data.startswith(b"Subject\0"):
                    subject = data.split(b"\0")[1].decode().strip()
                if letter == b"O":
                    writer.write(packet(b"O", struct.pack(">III", version, 0x1FF, options)))
                elif letter not in b"DQ":
                    writer.write(answer(letter, subject) or packet(b"c"))

        super().__init__(handle, path)
