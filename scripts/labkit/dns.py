"""A DNS blocklist server, and a caching resolver to put in front of it."""

import os
import socket
import struct
import time
from collections.abc import Iterable
from pathlib import Path

from .daemon import Daemon, find_program
from .net import address, free_port, wait_until

IP_ZONE, DOMAIN_ZONE = "ip.bl.test", "dom.bl.test"

# Lines in rbldnsd's own syntax. The first of each is the test point of RFC 5782.
IP4 = (
    "127.0.0.2",
    "192.0.2.66",
    "198.51.100.0/25",
    "203.0.113.10 :127.0.0.10:Dynamic range, a policy listing",
    "203.0.113.254 :127.255.255.254:Query refused, not a listing",
)
IP6 = ("::ffff:7f00:2/128", "2001:db8:bad::/48")
DOMAINS = (
    "test",
    "spam.example",
    ".phish.example",
    "refused.example :127.0.0.1:Query refused, not a listing",
)


def _is_listed(port: int, name: str) -> bool:
    labels = b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    query = struct.pack("!6H", 1, 0x0100, 1, 0, 0, 0) + labels + struct.pack("!B2H", 0, 1, 1)
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(1)
        try:
            client.connect(("127.0.0.1", port))
            client.send(query)
            return client.recv(512)[6:8] != b"\0\0"
        except OSError:
            return False


class Rbldnsd(Daemon):
    """Serves IP_ZONE and DOMAIN_ZONE, by UDP only."""

    def __init__(
        self,
        ip4: Iterable[str] = IP4,
        ip6: Iterable[str] = IP6,
        domains: Iterable[str] = DOMAINS,
        ttl: int = 1,
    ) -> None:
        self.port = free_port()
        self.address = address(self.port)
        self._lists = {"ip4": list(ip4), "ip6": list(ip6), "domains": list(domains)}
        self._ttl = ttl
        self._edition = int(time.time()) - 86400

    def product(self, name: str, input: str, **settings: object) -> dict[str, object]:
        zone = IP_ZONE if input == "ip" else DOMAIN_ZONE
        located = {"name": name, "type": "dns", "input": input, "zone": zone}
        return {**located, "resolvers": [self.address], **settings}

    def update(self, **lists: Iterable[str]) -> None:
        """Replaces any of ip4, ip6 and domains, and returns when the change is being served."""
        self._lists |= {name: list(lines) for name, lines in lists.items()}
        self._write_zones()
        wait_until(self.is_ready, "rbldnsd to load its zones")

    def _write_zones(self) -> None:
        """The edition goes last: once that is served, so is all the rest."""
        self._edition += 1
        soa = f"$SOA {self._ttl} ns.bl.test. hostmaster.bl.test. 1 600 300 86400 {self._ttl}"
        for name, lines in [*self._lists.items(), ("edition", [str(self._edition)])]:
            path = self.write(name, "\n".join([soa, ":127.0.0.2:Listed: $", *lines, ""]))
            os.utime(path, (self._edition, self._edition))  # it sees whole seconds only

    def prepare(self) -> list[str | Path]:
        self._write_zones()
        return [
            find_program("rbldnsd"),
            *f"-n -b 127.0.0.1/{self.port} -c 1 -t {self._ttl} -w .".split(),
            f"{IP_ZONE}:ip4set:ip4",
            f"{IP_ZONE}:ip6trie:ip6",
            f"{DOMAIN_ZONE}:dnset:domains",
            "edition.bl.test:dnset:edition",
        ]

    def is_ready(self) -> bool:
        return _is_listed(self.port, f"{self._edition}.edition.bl.test")


class Unbound(Daemon):
    """Passes questions under bl.test to a loopback port and refuses all others; UDP and TCP."""

    def __init__(self, upstream_port: int, settings: str = "") -> None:
        self.port = free_port()
        self.address = address(self.port)
        self._upstream_port, self._settings = upstream_port, settings

    def prepare(self) -> list[str | Path]:
        settings = self.write(
            "unbound.conf",
            f"""server:
                  interface: 127.0.0.1@{self.port}
                  directory: "{self.folder}"
                  chroot: ""
                  username: ""
                  pidfile: ""
                  use-syslog: no
                  do-ip6: no
                  module-config: "iterator"
                  do-not-query-localhost: no
                  local-zone: "." refuse
                  local-zone: "bl.test." transparent
                  local-data: "ready.test. A 127.0.0.2"
                  {self._settings}
                forward-zone:
                  name: "bl.test."
                  forward-addr: 127.0.0.1@{self._upstream_port}
            """,
        )
        return [find_program("unbound"), "-d", "-c", settings]

    def is_ready(self) -> bool:
        return _is_listed(self.port, "ready.test")
