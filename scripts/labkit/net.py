"""Loopback ports that no other test run will take, and waiting for things to happen."""

import random
import socket
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

# Below the range from which Linux picks the ports of outgoing connections.
FIRST_PORT, END_PORT, BLOCK = 12000, 32000, 50


def _can_bind(port: int) -> bool:
    try:
        with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
            tcp.bind(("127.0.0.1", port))
            udp.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True


def _own_ports() -> Iterator[int]:
    """Claims ports by the block. A claim is an abstract socket, so it ends with its process."""
    blocks = range(FIRST_PORT, END_PORT, BLOCK)
    claims = []
    for first in random.SystemRandom().sample(blocks, len(blocks)):
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0spamlab-ports-{first}")
        except OSError:
            claim.close()
            continue
        claims.append(claim)
        yield from filter(_can_bind, range(first, first + BLOCK))


_ports = _own_ports()
_ports_lock = threading.Lock()


def free_port() -> int:
    """A port, free for TCP and UDP, that is handed out once, also among concurrent runs."""
    with _ports_lock:
        return next(_ports)


def address(port: int) -> str:
    return f"127.0.0.1:{port}"


def is_listening(port: int) -> bool:
    """Asks the kernel, so that the server sees no stray connection."""
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        try:
            with open(table) as rows:
                sockets = [row.split() for row in rows]
        except FileNotFoundError:  # a kernel without IPv6
            continue
        if any(s[1].endswith(f":{port:04X}") and s[3] == "0A" for s in sockets):
            return True
    return False


def wait_until(condition: Callable[[], T | None], what: str = "", timeout: float = 60) -> T:
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what or 'a condition'}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    return value
