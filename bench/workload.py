"""Mail to measure with, and labs to put it in."""

import contextlib
import ipaddress
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from measure import Cost, require, timed

from labkit.net import address, free_port, is_listening, wait_until
from labkit.settings import libconfig

FIRST_IP = ipaddress.IPv4Address("240.0.0.0")  # reserved, and only ever an item to ask about


@dataclass(frozen=True)
class Plan:
    """How much work a run of the benchmark does, and with which build of spamlab."""

    quick: bool
    folder: Path
    build: Path
    times: int = 3

    def size(self, full: int) -> int:
        return full // 20 if self.quick else full


def sending_ip(number: int) -> str:
    return str(FIRST_IP + number)


def invented_mails(count: int, size: int) -> Iterator[bytes]:
    """Each has its own sending IP, and a body of words that packs about as well as real text."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=2 + n % 8)) for n in range(3000)]
    text = "".join(" ".join(chance.choices(words, k=10)) + "\n" for _ in range(20000)).encode()
    for number in range(count):
        header = (
            f"Received: from out.sender.example (out.sender.example [{sending_ip(number)}])\n"
            f"\tby mx.collector.example with ESMTP; Thu, 1 Jan 2026 12:00:00 +0000\n"
            f"From: user{number}@sender.example\nTo: user@lab.test\nSubject: Number {number}\n"
            f"Date: Thu, 1 Jan 2026 12:00:00 +0000\nMessage-ID: <{number}@sender.example>\n\n"
        ).encode()
        start = chance.randrange(len(text) - size)
        yield header + text[start : start + max(size - len(header), 1)] + b"\n"


def write_mbox(path: Path, count: int, size: int) -> Path:
    with path.open("wb") as mbox:
        for mail in invented_mails(count, size):
            mbox.write(b"From user@sender.example Thu Jan  1 12:00:00 2026\n" + mail + b"\n")
    return path


class Lab:
    """A context manager. Nothing listens at its resolver."""

    def __init__(self, plan: Plan) -> None:
        self.program = plan.build / "spamlab"
        self.path = Path(tempfile.mkdtemp(dir=plan.folder))
        self.backend = address(free_port())
        self.feed_port = free_port()
        self.configure([])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.path)

    def null_filters(self, count: int, concurrency: int = 20) -> list[dict[str, object]]:
        shared = {"type": "smtp", "server": self.backend, "concurrency": concurrency}
        return [{"name": f"null{number + 1}", **shared} for number in range(count)]

    def configure(
        self, products: Sequence[dict[str, object]], feeds: Sequence[object] = (), **lab: object
    ) -> None:
        own: dict[str, object] = {"backend": [self.backend], "resolvers": [address(free_port())]}
        settings: dict[str, object] = {
            "lab": own | lab,
            "feeds": [
                {"name": "live", "listen": address(self.feed_port), "category": "ham"},
                *feeds,
            ],
            "products": products or None,
        }
        (self.path / "spamlab.conf").write_text(libconfig(settings))

    def argv(self, *args: object) -> list[str]:
        return [str(word) for word in (self.program, "-C", self.path, *args)]

    def timed(self, *args: object, watch_memory: bool = False) -> Cost:
        return timed(*self.argv(*args), watch_memory=watch_memory)

    def take(self, path: Path, watch_memory: bool = False) -> Cost:
        arguments = ("import", "--feed", "stored", "--category", "ham", path)
        return self.timed(*arguments, watch_memory=watch_memory)

    def json(self, *args: object) -> Any:
        return json.loads(subprocess.check_output(self.argv(*args, "--format", "json")))

    def count_lines(self, *args: object) -> int:
        return subprocess.check_output(self.argv(*args)).count(b"\n")

    def require_outcomes(self, track: str, **expected: int) -> None:
        for product in self.json("report", track)["products"]:
            found = {name: count for name, count in product["outcomes"].items() if count}
            require(found == expected, f"{product['name']} has {expected}; it has {found}")

    def store_bytes(self) -> int:
        return (self.path / "store/data.mdb").stat().st_size

    @contextlib.contextmanager
    def background(self, command: str) -> Iterator[int]:
        """Gives the process id."""
        with subprocess.Popen(self.argv(command), stderr=subprocess.DEVNULL) as process:
            try:
                if command == "serve":
                    wait_until(lambda: is_listening(self.feed_port), "serve to listen")
                yield process.pid
            finally:
                process.terminate()


def lab_of_a_million(plan: Plan) -> Lab:
    """Mails of 1 KB, which the run "replay" has put to one null filter. The store is made once, and
    each row gets a copy."""
    kept, lab = plan.folder / "million", Lab(plan)
    lab.configure(lab.null_filters(1, 100))
    if kept.exists():
        shutil.copytree(kept, lab.path / "store")
    else:
        lab.take(write_mbox(lab.path / "mbox", plan.size(1000000), 1024))
        lab.timed("run", "--name", "replay")
        shutil.copytree(lab.path / "store", kept)
    os.sync()  # or the row's first commit would pay for the copy
    return lab
