"""hits, tune and combine on a large lab. They have no peer."""

from measure import require, show, timed
from workload import BUILD, Lab, Plan

LISTS = 10


def advice(plan: Plan) -> None:
    """advice, on made-up results: a filter with some 25 of 400 rules a mail, and ten lists"""
    mails = plan.size(1000000)
    lists: list[dict[str, object]] = [
        {"name": f"list{n}", "type": "dns", "input": "ip", "zone": f"list{n}.test"}
        for n in range(LISTS)
    ]

    with Lab(plan) as lab:
        lab.configure([*lab.null_filters(1), *lists])
        timed(BUILD / "bench/rows", "advice", lab.path, mails)
        fit = lab.json("combine", "--fit")
        require(fit["fitted_on"] + fit["judged_on"] == mails, "the fit used all the mail")
        require(fit["gain"] and len(fit["settings"]) == 2, "the fit gave settings for postscreen")
        require(lab.count_lines("hits", "--format", "json") == 400, "hits found every rule")
        for command in ("hits", "combine --fit", "tune --without SOME_RULE_NUMBER_7"):
            seconds = [lab.timed(*command.split()).cpu for _ in range(3)]
            show(f"seconds of CPU for {mails:,} mails, {command.split()[0]}", seconds, most=10)
        require(lab.json("tune", "--fit")["fit"]["changes"], "the fit of points found changes")
        seconds = [lab.timed("tune", "--fit").cpu for _ in range(3)]
        show(f"seconds of CPU for {mails:,} mails, tune --fit", seconds, most=60)
