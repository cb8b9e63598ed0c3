"""The console's pages in a large lab, and what browsing costs a live test."""

import contextlib
import functools
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator

from measure import in_turns, require, say, show
from relaying import worst_p98
from workload import Lab, Plan, lab_of_a_million, sending_ip

from labkit.net import free_port

PRODUCTS = 3


@contextlib.contextmanager
def opened(lab: Lab) -> Iterator[Callable[[str], str]]:
    """Gives a function that fetches a page of the lab's console."""
    argv = lab.argv("web", "--listen", free_port())
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            link = process.stdout.readline().decode().strip() if process.stdout else ""
            client = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
            client.open(link).close()
            yield lambda url: str(client.open(link.partition("/?")[0] + url).read(), "utf-8")
        finally:
            process.terminate()


def milliseconds(fetch: Callable[[str], str], url: str, expected: str) -> float:
    started = time.perf_counter()
    page = fetch(url)
    took = time.perf_counter() - started
    require(expected in page, f"{url} shows {expected}")
    return 1000 * took


def console(plan: Plan) -> None:
    """the console, on mails of 1 KB with a trial of each by 3 null filters"""
    mails = plan.size(1000000)
    one, none = '"count">1 mail', '"count">0 mails'
    pages = {
        f"/mail/{mails // 2}": f"Number {mails // 2 - 1}<",
        "/mails": f"mail {mails}<",
        "/mails?product=null1": f"mail {mails}<",
    }
    # Each finds little or nothing, and so must look at every mail.
    searches = {
        "sender=user7@": one,
        "subject=absent": none,
        "text=absent": none,
        "domain=absent.example": none,
        f"ip={sending_ip(7)}": one,
        "category=spam": none,
        "campaign=1": "/campaign/1",
        "outcome=marked": none,
        "rule=ABSENT": none,
        "misjudged=yes": none,
        "blocked-by=null1": none,
    }
    with lab_of_a_million(plan) as lab:
        lab.configure(lab.null_filters(PRODUCTS, 100))
        lab.timed("run", "--name", "replay")
        lab.require_outcomes("full", passed=mails)
        say(f"{mails:,} mails")
        with opened(lab) as fetch:
            for url, expected in (pages | {f"/mails?{q}": e for q, e in searches.items()}).items():
                (times,) = in_turns(
                    plan.times, functools.partial(milliseconds, fetch, url, expected)
                )
                show(f"ms for {url}", times, most=100 if url in pages else 1000)


@contextlib.contextmanager
def browsed(lab: Lab) -> Iterator[None]:
    done = threading.Event()
    pages = []

    def browse() -> None:
        while not done.wait(0.25):
            pages.append(fetch(("/", "/mails", "/progress")[len(pages) % 3]))

    with opened(lab) as fetch:
        reader = threading.Thread(target=browse)
        reader.start()
        try:
            yield
            require(reader.is_alive() and len(pages) > 3, "the console answered all the while")
        finally:
            done.set()
            reader.join()


def beside(plan: Plan) -> None:
    """delay that the lab adds, as in the row delay, with four pages of the console a second"""
    mails, times = (200, 1) if plan.quick else (500, plan.times)
    figures = in_turns(
        times, lambda: worst_p98(plan, mails, False), lambda: worst_p98(plan, mails, False, browsed)
    )
    for note, values in zip(("without", "with"), figures, strict=True):
        show(f"ms at the 98th percentile, {note} the console", values, most=5)
