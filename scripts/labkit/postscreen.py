"""Postfix's postscreen, and lists for it to ask."""

import os
import socket
from collections.abc import Iterable
from pathlib import Path

from .daemon import Unavailable
from .dns import Rbldnsd
from .net import free_port
from .postfix import Postfix


class AddressLists(Rbldnsd):
    """Serves each list as NAME.bl.test. postscreen asks only on port 53, so they are there too, at
    a loopback address of their own. Needs root."""

    def __init__(self, lists: dict[str, Iterable[str]]) -> None:
        super().__init__()
        self._names = list(lists)
        self._lists |= {name: ["127.0.0.2", *lines] for name, lines in lists.items()}
        self.resolver = f"127.53.{self.port >> 8}.{self.port & 255}"

    def prepare(self) -> list[str | Path]:
        if os.geteuid() != 0:
            raise Unavailable("only root may listen on port 53")
        program, *options = super().prepare()
        zones = [f"{name}.bl.test:ip4set:{name}" for name in self._names]
        return [program, "-b", f"{self.resolver}/53", *options, *zones]


class Postscreen(Postfix):
    """settings are the lines for main.cf that name the lists."""

    def __init__(self, lists: AddressLists, settings: str) -> None:
        own = [
            "postscreen_upstream_proxy_protocol = haproxy",
            "postscreen_dnsbl_action = drop",
            "postscreen_greet_wait = 30s",
            "postscreen_greet_banner =",
            "postscreen_cache_map =",
        ]
        super().__init__(free_port(), settings="\n".join([*own, settings]))
        self.ports["screen"] = free_port()
        self._resolver = lists.resolver

    def prepare(self) -> list[str | Path]:
        command = super().prepare()
        services = self.folder / "conf/master.cf"
        settled = services.stat().st_mtime
        with services.open("a") as file:
            file.write(
                f"127.0.0.1:{self.ports['screen']} inet n - n - 1 postscreen\n"
                "smtpd pass - - n - 4 smtpd\n"
                "dnsblog unix - - y - 0 dnsblog\n"  # in a chroot, for a resolv.conf of its own
            )
        os.utime(services, (settled, settled))
        self.write("queue/etc/resolv.conf", f"nameserver {self._resolver}\n")
        return command

    def greeting(self, client: str) -> bytes:
        port = self.ports["screen"]
        with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
            connection.sendall(f"PROXY TCP4 {client} 127.0.0.1 40000 {port}\r\n".encode())
            with connection.makefile("rb") as replies:
                return replies.readline()

    def blocks(self, client: str) -> bool:
        code = self.greeting(client)[:3]
        assert code in (b"220", b"521"), self.log()
        return code == b"521"
