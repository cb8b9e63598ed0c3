"""What upkeep, large mail and a long list of traps cost a lab at work. These have no peer."""

import contextlib
import os
import signal
import smtplib
import subprocess
import threading
import time
from collections.abc import Callable, Iterator

from measure import Cost, cpu_ratios, in_turns, require, say, show
from workload import Lab, Plan, invented_mails, lab_of_a_million, write_mbox

from labkit.net import wait_until

PACE = 0.02  # seconds between two mails of the sender
LEAST_MAILS = 100


@contextlib.contextmanager
def sender(port: int) -> Iterator[list[float]]:
    """Sends each mail on a new connection, and gives the seconds from connecting to its 250."""
    waits: list[float] = []
    done = threading.Event()
    mail = next(invented_mails(1, 1024)).replace(b"\n", b"\r\n")

    def send() -> None:
        while not done.wait(PACE) or len(waits) < LEAST_MAILS:
            started = time.perf_counter()
            with smtplib.SMTP("127.0.0.1", port, "client.example") as client:
                client.sendmail("user@sender.example", "user@lab.test", mail + b"%f\r\n" % started)
                waits.append(time.perf_counter() - started)

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield waits
    finally:
        done.set()
        thread.join()
    require(len(waits) >= LEAST_MAILS, "every mail got its 250")


def in_a_pager(lab: Lab, *args: object) -> None:
    with subprocess.Popen(lab.argv(*args), stdout=subprocess.PIPE) as reader:
        require(reader.stdout is not None and reader.stdout.read(1) != b"", "the reader has begun")
        time.sleep(5)
        require(reader.poll() is None, "the reader waits for its pager")
        reader.kill()


def reload_often(pid: int) -> None:
    for _ in range(20):
        os.kill(pid, signal.SIGHUP)
        time.sleep(0.1)


def upkeep(plan: Plan) -> None:
    """upkeep beside serve, which takes 50 mails a second; a million stored mails of 1 KB"""
    with lab_of_a_million(plan) as lab:
        lab.timed("report", "full")
        with lab.background("serve") as pid:
            replay = ("--run", "replay")
            jobs: dict[str, Callable[[], object]] = {
                "nothing": lambda: time.sleep(5),
                "list in a pager": lambda: in_a_pager(lab, "list", *replay),
                "run --dry-run": lambda: lab.timed("run", "--dry-run"),
                "report": lambda: lab.timed("report", "full", *replay),
                "verify": lambda: lab.timed("verify"),
                "backup": lambda: lab.timed("backup", lab.path / "copy"),
                "reload": lambda: reload_often(pid),
                "rescore": lambda: lab.timed("rescore", *replay),
                "prune": lambda: lab.timed("prune", "--before", "2026-01-02"),
                "runs delete": lambda: lab.timed("runs", "delete", "replay"),
            }
            for name, job in jobs.items():
                before, started = lab.store_bytes(), time.perf_counter()
                with sender(lab.feed_port) as waits:
                    job()
                took, grown = time.perf_counter() - started, lab.store_bytes() - before
                growth = f"the store grew by {grown >> 10:,} KB for {len(waits):,} mails"
                say(f"{name}: {took:.0f} s, {growth}")
                show("  ms that a sender waited at most", [1000 * max(waits)], most=100)
            wait_until(lambda: not any(p["backlog"] for p in lab.json("status")["products"]))


def large(plan: Plan) -> None:
    """mails of 10 MB to 20 null filters"""
    mails = 3 if plan.quick else 12
    body = b"".join(invented_mails(100, 100_000))

    with Lab(plan) as lab:
        lab.configure([product | {"retries": 0} for product in lab.null_filters(20, 4)])
        (lab.path / "mail").mkdir()
        for number in range(mails):
            (lab.path / f"mail/{number}.eml").write_bytes(b"X-Number: %d\n" % number + body)
        lab.take(lab.path / "mail")
        peak = lab.timed("run", watch_memory=True).anonymous_mb
        lab.require_outcomes("full", passed=mails)
        show("MB of anonymous memory", [peak], most=512)


def traps(plan: Plan) -> None:
    """run with 10,000 names in hide, and with one"""
    mails = max(plan.size(20000), 4000)
    mbox = write_mbox(plan.folder / "traps.mbox", mails, 4096)

    def with_traps(count: int) -> Cost:
        with Lab(plan) as lab:
            hide = [f"user{n}@trap{n % 100}.example" for n in range(count)]
            lab.configure(lab.null_filters(1), feeds=[{"name": "stored", "hide": hide}])
            lab.take(mbox)
            cost = lab.timed("run")
            lab.require_outcomes("full", passed=mails)
            return cost

    one, many = in_turns(plan.times, lambda: with_traps(1), lambda: with_traps(10000))
    show("CPU, times that with one", cpu_ratios(one, many), most=1.5)
