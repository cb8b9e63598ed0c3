"""hits, tune and combine on a large lab. They have no peer."""

import functools

from measure import in_turns, require, show, timed
from workload import Lab, Plan

LISTS = 10
MOST_SECONDS = {
    "hits": 10,
    "combine --fit": 10,
    "tune --without SOME_RULE_NUMBER_7": 10,
    "tune --fit": 60,
}


def advice(plan: Plan) -> None:
    """advice, on made-up results: a filter with some 25 of 400 rules a mail, and ten lists"""
    mails = plan.size(1000000)
    lists: list[dict[str, object]] = [
        {"name": f"list{n}", "type": "dns", "input": "ip", "zone": f"list{n}.test"}
        for n in range(LISTS)
    ]

    with Lab(plan) as lab:
        lab.configure([*lab.null_filters(1), *lists])
        timed(plan.build / "bench/rows", "advice", lab.path, mails)
        fit = lab.json("combine", "--fit")
        require(fit["fitted_on"] + fit["judged_on"] == mails, "the fit used all the mail")
        require(fit["gain"] and len(fit["settings"]) == 2, "the fit gave settings for postscreen")
        require(lab.count_lines("hits", "--format", "json") == 400, "hits found every rule")
        require(lab.json("tune", "--fit")["fit"]["changes"], "the fit of points found changes")
        for command, most in MOST_SECONDS.items():
            (costs,) = in_turns(plan.times, functools.partial(lab.timed, *command.split()))
            seconds = [cost.cpu for cost in costs]
            show(f"seconds of CPU for {mails:,} mails, {command}", seconds, most=most)
