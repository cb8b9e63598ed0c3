"""extract beside rspamd, and report beside a bare scan of the store."""

import random
import subprocess

from measure import Cost, cpu_ratios, in_turns, require, say, show, show_costs, speed_ratios, timed
from workload import Lab, Plan, sending_ip, write_mbox

from labkit import corpus

PRODUCTS = 10


def extract(plan: Plan) -> None:
    """extract, on the real corpus"""
    mails = sorted(corpus.fetch().glob("*/*.txt"))

    def by_rspamd() -> Cost:
        """Less the time that it takes to start."""
        idle, busy = (timed("rspamadm", "mime", "urls", *files) for files in (mails[:1], mails))
        return Cost(busy.seconds - idle.seconds, busy.cpu - idle.cpu)

    timed("rspamadm", "mime", "urls", mails[0])  # its first start compiles patterns, and keeps them
    ours, theirs = in_turns(
        1 if plan.quick else plan.times,
        lambda: timed(plan.build / "spamlab", "extract", *mails),
        peers=[by_rspamd],
    )
    show_costs("spamlab", ours, len(mails))
    show_costs("rspamd", theirs, len(mails))
    show("rspamd's CPU, times ours", cpu_ratios(ours, theirs), least=3)


def report(plan: Plan) -> None:
    """report, on made-up results of 10 products (figures are for trials)"""
    mails = plan.size(1000000) * (4 if plan.quick else 1)

    with Lab(plan) as lab:
        lab.configure(lab.null_filters(PRODUCTS))
        timed(plan.build / "bench/rows", "verdicts", lab.path, mails)
        products = lab.json("report", "full")["products"]
        require([p["reliable"] for p in products] == [True] * PRODUCTS, "the trials have verdicts")
        ours, theirs = in_turns(
            plan.times,
            lambda: lab.timed("report", "full"),
            lambda: timed(plan.build / "bench/rows", "scan", lab.path),
        )
        controls = [
            float(subprocess.check_output([plan.build / "bench/rows", "controls", lab.path]))
            for _ in ours
        ]
    say(f"{mails * PRODUCTS:,} trials")
    show_costs("spamlab", ours, mails * PRODUCTS)
    show_costs("cursor scan", theirs, mails * PRODUCTS)
    show("time, times the scan's", speed_ratios(theirs, ours), most=3)
    added = [part / (whole.cpu - part) for part, whole in zip(controls, ours, strict=True)]
    show("the controls' CPU, times that of the rest", added, most=1 / 3)


def report_on_lists(plan: Plan, count: int) -> float:
    """Each list holds a random third of the senders, so that every pair has to be tested."""
    mails, chance = 300, random.Random(1)
    with Lab(plan) as lab:
        paths = [lab.path / f"list-{number}" for number in range(count)]
        for path in paths:
            listed = chance.sample(range(mails), mails // 3)
            path.write_text("".join(f"{sending_ip(number)}\n" for number in listed))
        lab.configure(
            [{"name": p.name, "type": "file", "input": "ip", "path": str(p)} for p in paths]
        )
        lab.take(write_mbox(lab.path / "mbox", mails, 1024))
        lab.timed("run")
        seconds = min(lab.timed("report", "partial").cpu for _ in range(2))
    say(f"{count} lists: {seconds:.3g} s of CPU")
    return seconds


def lists(plan: Plan) -> None:
    """report partial on 100 lists and on 999"""
    few, many = (report_on_lists(plan, count) / count for count in (100, 999))
    show("time for each list, times that with 100", [many / few], most=2)
