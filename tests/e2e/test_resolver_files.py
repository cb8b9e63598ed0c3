"""A list written for Unbound or dnsmasq holds just the names that the resolver blocks."""

import socket
import struct

import pytest

from fake_lists import FakeDns, codes, look_up, wire_name
from labkit.daemon import Daemon, find_program
from labkit.net import free_port

TRUE_ADDRESS = "203.0.113.9"


class Resolver(Daemon):
    """Obeys one file, and passes all other questions to a server on loopback."""

    def __init__(self, form, text, upstream):
        self.form, self.text, self.upstream, self.port = form, text, upstream.port, free_port()

    def prepare(self):
        path = self.write("list", self.text)
        if self.form in ("dnsmasq", "hosts"):
            hosts = ["-C", "/dev/null", "-H", path] if self.form == "hosts" else ["-C", path]
            own = f"-k -R -h -z -a 127.0.0.1 -p {self.port} -S 127.0.0.1#{self.upstream} --pid-file"
            return [find_program("dnsmasq"), *own.split(), *hosts]
        use = f'rpz:\n name: "rpz.test"\n zonefile: "{path}"'
        settings = f"""server:
            interface: 127.0.0.1@{self.port}
            directory: "{self.folder}"
            chroot: ""
            username: ""
            pidfile: ""
            use-syslog: no
            do-ip6: no
            module-config: "respip iterator"
            do-not-query-localhost: no
            {use if self.form == "rpz" else f'include: "{path}"'}
            forward-zone:
              name: "."
              forward-addr: 127.0.0.1@{self.upstream}
        """
        return [find_program("unbound"), "-d", "-c", self.write("unbound.conf", settings)]

    def blocks(self, name):
        with socket.socket(type=socket.SOCK_DGRAM) as client:
            client.settimeout(5)
            client.connect(("127.0.0.1", self.port))
            client.send(struct.pack("!6H", 1, 256, 1, 0, 0, 0) + wire_name(name) + b"\0\1\0\1")
            return socket.inet_aton(TRUE_ADDRESS) not in client.recv(512)

    def is_ready(self):
        try:
            return not self.blocks("ready.example")
        except OSError:
            return False


FILES = {
    "dnsmasq": "# mine\naddress=/a.example/b.example/0.0.0.0\nserver=/ok.a.example/#\n"
    "local=/c.example/\naddress=/*.d.example/\nserver=/e.example/\n",
    "hosts": "127.0.0.1 localhost\n0.0.0.0 a.example www.b.example # c.example\n",
    "unbound": 'server:\n  local-zone: "a.example." always_nxdomain\n'
    'local-zone: "ok.a.example" transparent\nlocal-zone: b.example redirect\n'
    'local-data: "b.example A 0.0.0.0"\nlocal-data: "c.example. 60 IN A 0.0.0.0"\n'
    'local-zone: "d.example" transparent\nlocal-data: "d.example A 0.0.0.0"\n'
    'local-zone: "e.example" inform\n',
    "rpz": "$TTL 300\n$ORIGIN rpz.test.\n@ IN SOA localhost. root.localhost. ( ; why (not)\n"
    "  1 1h 15m\n  30d 2h )\n  NS localhost.\na.example CNAME .\n*.a.example CNAME .\n"
    "ok.a.example CNAME rpz-passthru.\n*.ok.a.example CNAME rpz-passthru.\n"
    "b.example.rpz.test. 60 IN A 0.0.0.0 ; local\n*.c.example CNAME *.\n"
    "d.example CNAME rpz-passthru.\n$ORIGIN example.rpz.test.\ne IN CNAME .\n",
}


def compare(lab, start, form, text, names):
    """The names that the resolver blocks, and those that the lab finds listed."""
    resolver = start(Resolver(form, text, start(FakeDns(lambda _: codes(TRUE_ADDRESS)))))
    path = str(resolver.folder / "list")
    lab.configure([{"name": "file", "type": "file", "input": "host", "path": path}])
    listed = {name for name, answer in look_up(lab, *names).items() if answer == "listed"}
    return set(filter(resolver.blocks, names)), listed


@pytest.mark.parametrize("form", FILES)
def test_a_file_means_what_it_means_to_its_resolver(lab, start, form):
    names = [f"{sub}{name}.example" for sub in ("", "www.", "ok.", "x.ok.") for name in "abcdef"]
    blocked, listed = compare(lab, start, form, FILES[form], names)
    assert listed == blocked and "a.example" in blocked and "f.example" not in blocked
    assert lab.run("lookup", "a.example").stderr == ""
