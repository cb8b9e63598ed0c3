"""What it costs to find campaigns."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from measure import show, timed
from workload import Lab, Plan

from labkit import corpus


def distinct_mails(count: int) -> Iterator[bytes]:
    """Each begins a campaign, which is the most work and takes the most room."""
    chance = random.Random(1)
    words = [f"w{chance.getrandbits(24):x}" for _ in range(20000)]
    for _ in range(count):
        yield f"Subject: Hello\n\n{' '.join(chance.choices(words, k=100))}\n".encode()


def bytes_in_use(lab: Lab, name: str) -> int:
    """A backup leaves out the free pages, which later commits use again."""
    lab.timed("backup", lab.path / name)
    return (lab.path / name / "store/data.mdb").stat().st_size


def cost_of_each(plan: Plan, mails: Iterable[bytes]) -> tuple[float, float]:
    """Milliseconds of CPU, and bytes of the store."""
    with Lab(plan) as lab:
        with (lab.path / "mails").open("wb") as file:
            count = sum(file.write(mail.replace(b"\0", b"") + b"\0") > 0 for mail in mails)
        empty = bytes_in_use(lab, "before")
        cpu = timed(plan.build / "bench/sketches", lab.path, lab.path / "mails").cpu
        return cpu * 1000 / count, (bytes_in_use(lab, "after") - empty) / count


def campaigns(plan: Plan) -> None:
    """finding campaigns"""
    cpu, room = cost_of_each(plan, map(Path.read_bytes, sorted(corpus.fetch().glob("*/*.txt"))))
    show("ms of CPU for each mail of the real corpus", [cpu], most=0.3)
    show("bytes for each", [room], most=200)

    few = plan.size(100000)
    small, large = (cost_of_each(plan, distinct_mails(count)) for count in (few, 10 * few))
    show(
        f"CPU for each of {10 * few:,} distinct mails, times that of {few:,}",
        [large[0] / small[0]],
        most=1.5,
    )
    show("bytes for each", [large[1]], most=200)
