"""Memory, time and disk as a lab grows. These have no peer, and each is measured once."""

import contextlib
import subprocess
import time
from collections.abc import Iterator

from measure import PATIENCE, anonymous_mb, require, say, show, wait_until_idle
from workload import Lab, Plan, write_mbox

from labkit import corpus
from labkit.daemon import find_program
from labkit.dns import Rbldnsd
from labkit.net import address, free_port, is_listening, wait_until

PRODUCTS = 10


@contextlib.contextmanager
def deferring_server() -> Iterator[str]:
    """Gives the address of a server that tells every sender to try later."""
    port = free_port()
    options = f"-u nobody -h sink.example -r MAIL {address(port)} 2000"
    with subprocess.Popen([find_program("smtp-sink"), *options.split()]) as sink:
        try:
            wait_until(lambda: is_listening(port), "smtp-sink")
            yield address(port)
        finally:
            sink.kill()


def memory(plan: Plan) -> None:
    """anonymous memory"""
    with Lab(plan) as lab:
        mbox = write_mbox(lab.path / "mbox", plan.size(210000), 10240)
        peak = lab.take(mbox, watch_memory=True).anonymous_mb
        show(f"MB while importing an mbox of {mbox.stat().st_size >> 20:,} MB", [peak], most=100)

    mails = plan.size(100000)
    with Lab(plan) as lab, deferring_server() as server:
        down = {"server": server}
        lab.configure([product | down for product in lab.null_filters(PRODUCTS, 100)])
        lab.take(write_mbox(lab.path / "mbox", mails, 1024))
        with lab.background("run") as pid:
            peak, started = 0.0, time.perf_counter()
            while time.perf_counter() - started < PATIENCE:
                before = lab.store_bytes()
                time.sleep(0.5)
                peak = max(peak, anonymous_mb(pid))
                if lab.store_bytes() == before:
                    break
            wait_until_idle(pid)
            peak = max(peak, anonymous_mb(pid))
        lab.require_outcomes("full", pending=mails)
        backlog = sum(product["backlog"] for product in lab.json("status")["products"])
        require(backlog == mails * PRODUCTS, f"the backlog, {backlog}, is every trial")
        show(f"MB with {mails * PRODUCTS:,} trials waiting for a retry", [peak], most=100)


def seconds_at(plan: Plan, mails: int) -> dict[str, float]:
    with Lab(plan) as lab:
        lab.configure(lab.null_filters(1, 100))
        seconds = {"import": lab.take(write_mbox(lab.path / "mbox", mails, 1024)).seconds}
        for command in (("run",), ("report", "full"), ("explain", mails // 2), ("status",)):
            seconds[str(command[0])] = lab.timed(*command).seconds
        lab.require_outcomes("full", passed=mails)
    took = ", ".join(f"{name} {value:.3g} s" for name, value in seconds.items())
    say(f"{mails:,} mails: {took}")
    return seconds


def scale(plan: Plan) -> None:
    """ten times the mail, of 1 KB each, to one null filter"""
    few = 5000 if plan.quick else 150000
    small, large = seconds_at(plan, few), seconds_at(plan, 10 * few)
    for command in ("import", "run", "report"):
        growth = large[command] / small[command] / 10
        show(f"time for each mail in {command}, times that in the small lab", [growth], most=1.5)
    show("seconds for explain or status", [max(large["explain"], large["status"])], most=0.1)


def disk(plan: Plan) -> None:
    """the size of the store's file, on the real corpus"""
    mails = list(corpus.fetch().glob("*/*.txt"))

    with Lab(plan) as lab, Rbldnsd() as server:
        lists = [server.product(f"by-{kind}", kind) for kind in ("ip", "domain")]
        lab.configure([*lab.null_filters(PRODUCTS), *lists], trusted_relays=corpus.COLLECTOR_RELAYS)
        lab.take(corpus.fetch())
        imported = lab.store_bytes()
        show("times the raw mail", [imported / sum(m.stat().st_size for m in mails)], most=0.7)

        lab.timed("run", *(f"--product={product['name']}" for product in lists))
        asked = lab.store_bytes()
        lookups = lab.count_lines("export", "lookups", "--format", "json")
        show("bytes for each DNS lookup", [(asked - imported) / lookups], most=200)

        lab.timed("run")
        trials = len(mails) * PRODUCTS
        show("bytes for each full trial", [(lab.store_bytes() - asked) / trials], most=1024)
