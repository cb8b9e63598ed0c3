"""The full track beside Postfix, and the delay that the lab itself adds."""

import functools
import smtplib
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from measure import (
    PATIENCE,
    Cost,
    cpu_of,
    cpu_of_family,
    cpu_ratios,
    in_turns,
    require,
    show,
    show_costs,
    speed_ratios,
    timed,
    wait_until_idle,
)
from workload import Lab, Plan, invented_mails, write_mbox

from labkit.daemon import find_program
from labkit.net import address, free_port, is_listening, wait_until
from labkit.postfix import Postfix

MAIL_SIZE = 10240
SESSIONS = 20
FAN_OUT = 10

# One delivery for each recipient, and no brake on a sender that is faster than the queue.
POSTFIX_SETTINGS = """\
in_flow_delay = 0
relay_destination_recipient_limit = 1
initial_destination_concurrency = 20
smtp_connection_cache_destinations = static:all
"""


def pour(port: int, mails: int, recipients: int = 1) -> None:
    options = f"-d -s {SESSIONS} -m {mails} -r {recipients} -l {MAIL_SIZE} -M client.example"
    envelope = ("-f", "user@sender.example", "-t", "user@lab.test")
    timed(find_program("smtp-source"), *options.split(), *envelope, address(port))


def through_postfix(mails: int, recipients: int) -> Cost:
    """The CPU time is Postfix's alone, without that of its source and its sink."""
    port = free_port()
    options = f"-u nobody -h sink.example -M {mails * recipients} {address(port)} 256"
    with (
        Postfix(port, settings=POSTFIX_SETTINGS) as postfix,
        subprocess.Popen([find_program("smtp-sink"), *options.split()]) as sink,
    ):
        try:
            wait_until(lambda: is_listening(port), "smtp-sink")
            started, before = time.perf_counter(), cpu_of_family(postfix.pid)
            pour(postfix.ports["plain"], mails, recipients)
            require(sink.wait(PATIENCE) == 0, "smtp-sink got every mail")
            return Cost(time.perf_counter() - started, cpu_of_family(postfix.pid) - before)
        finally:
            sink.kill()


def through_serve(plan: Plan, mails: int, filters: int) -> Cost:
    with Lab(plan) as lab:
        lab.configure(lab.null_filters(filters, SESSIONS))
        with lab.background("serve") as pid:
            started, before = time.perf_counter(), cpu_of(pid)
            pour(lab.feed_port, mails)
            cost = Cost(wait_until_idle(pid) - started, cpu_of(pid) - before)
            lab.require_outcomes("full", passed=mails)
        return cost


def run(plan: Plan) -> None:
    """run: 10 KB mails to a null filter, out and back; serve, like Postfix, also takes them in"""
    mails = max(plan.size(10000), 2000)
    mbox = write_mbox(plan.folder / "run.mbox", mails, MAIL_SIZE)

    def through_run() -> Cost:
        with Lab(plan) as lab:
            lab.configure(lab.null_filters(1, SESSIONS))
            lab.take(mbox)
            cost = lab.timed("run")
            lab.require_outcomes("full", passed=mails)
            return cost

    stored, live, theirs = in_turns(
        plan.times,
        through_run,
        lambda: through_serve(plan, mails, 1),
        peers=[lambda: through_postfix(mails, 1)],
    )
    show_costs("run", stored, mails)
    show_costs("serve", live, mails)
    show_costs("Postfix", theirs, mails)
    show("rate of run, times Postfix's", speed_ratios(stored, theirs), least=8)
    show("Postfix's CPU, times that of run", cpu_ratios(stored, theirs), least=6)
    show("rate of serve, like for like, times Postfix's", speed_ratios(live, theirs), least=2)


def serve(plan: Plan) -> None:
    """serve: each 10 KB mail to 10 null filters (figures are for deliveries)"""
    mails = max(plan.size(2000), 400)
    ours, theirs = in_turns(
        plan.times,
        lambda: through_serve(plan, mails, FAN_OUT),
        peers=[lambda: through_postfix(mails, FAN_OUT)],
    )
    show_costs("spamlab", ours, mails * FAN_OUT)
    show_costs("Postfix", theirs, mails * FAN_OUT)
    show("rate, times Postfix's", speed_ratios(ours, theirs), least=2)


def worst_p98(
    plan: Plan,
    mails: int,
    with_hanging: bool,
    meanwhile: Callable[[Lab], AbstractContextManager[object]] = nullcontext,
) -> float:
    with Lab(plan) as lab, socket.create_server(("127.0.0.1", 0)) as silent:
        products = lab.null_filters(FAN_OUT, 4)
        if with_hanging:
            server = address(silent.getsockname()[1])
            products.append({"name": "hangs", "type": "smtp", "server": server})
        lab.configure(products)
        with (
            lab.background("serve") as pid,
            meanwhile(lab),
            smtplib.SMTP("127.0.0.1", lab.feed_port, "client.example") as client,
        ):
            queue = [mail.replace(b"\n", b"\r\n") for mail in invented_mails(mails, MAIL_SIZE)]
            started = time.perf_counter()
            for number, mail in enumerate(queue):
                time.sleep(max(0, started + number / 100 - time.perf_counter()))
                client.sendmail("user@sender.example", "user@lab.test", mail)
            require(time.perf_counter() - started < mails / 90, "the lab kept the pace")
            wait_until_idle(pid)
        nulls = [p for p in lab.json("report", "full")["products"] if p["name"] != "hangs"]
        require(all(p["outcomes"]["passed"] == mails for p in nulls), "all mail came back")
        return 1000 * max(float(product["delay"]["p98"]["seconds"]) for product in nulls)


def delay(plan: Plan) -> None:
    """delay that the lab adds, at 100 mails a second to 10 null filters"""
    mails, times = (200, 1) if plan.quick else (500, plan.times)
    for with_hanging, note in ((False, ""), (True, ", while another hangs")):
        (values,) = in_turns(times, functools.partial(worst_p98, plan, mails, with_hanging))
        show(f"ms at the 98th percentile, worst product{note}", values, most=5)
