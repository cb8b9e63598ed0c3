"""Which mail a report scores under each rule set, what it warns of, and diff between runs."""

import pytest
from pytest import approx

from harness import SOURCE, FakeFilter, add_header
from labkit.dns import Rbldnsd
from planned import (
    Planned,
    PlannedFilter,
    checked_report,
    follow_plan,
    import_plan,
    planned_list,
    warnings_of,
    zone_for,
)

RULES = (SOURCE / "data/rules/2.0.rules").read_text()


@pytest.fixture
def server(start, lab):
    return start(PlannedFilter(lab.backend_port))


def play(lab, products, plan, *args, **settings):
    lab.configure(products, **{"renew_date": True} | settings)
    import_plan(lab, plan)
    lab.run("run", *args)


def test_each_mail_is_scored_or_left_out_for_one_reason(lab, server):
    weekly = {"headers": {"List-Id": "<weekly.example>"}}
    plan = [
        Planned("ham"),
        Planned("ham", "a", more={"sender": "boss@lab.test"}),
        Planned("ham,malware", "a"),
        Planned(None),
        Planned("spam", "a"),
        Planned("spam"),
        # The two that are imported first arrived last.
        *(Planned("newsletter", "a" * (day > 3), day=day, more=weekly) for day in (5, 4, 3, 2, 1)),
    ]
    play(lab, [server.product("a")], plan)
    lab.run("exclude", len(plan), "--reason", "in doubt")

    report = checked_report(lab, "full")
    common = {"contested": 0, "damaged": 0, "excluded": 1, "unlabelled": 1, "malware_in_ham": 1}
    assert report["left_out"] == common | {"own_domain": 0, "subscription_limit": 2}
    assert report["products"]["a"]["categories"]["newsletter"] == {"total": 3, "blocked": 0}
    assert sum(report["products"]["a"]["outcomes"].values()) == len(plan) - 5

    later = checked_report(lab, "full", "--from", "2026-03-02")
    assert later["products"]["a"]["categories"]["newsletter"] == {"total": 3, "blocked": 1}

    old = checked_report(lab, "full", "--rules", "2010")
    assert old["left_out"] == common | {"own_domain": 1, "subscription_limit": 0}
    assert old["products"]["a"]["fp_rate"] == approx(100 * 2 / 6)


def test_2010_counts_four_false_positives_for_one_sender(lab, server):
    def blocked(sender, ip):
        return Planned("ham", "a", more={"sender": sender, "ip": ip})

    plan = [blocked(f"Bounce-{n}+x@news.example", f"198.51.100.{n}") for n in range(1, 8)]
    plan += [
        blocked("bounce-1@news.example", "203.0.113.1"),
        blocked("jo@news.example", "198.51.100.1"),
    ]
    play(lab, [server.product("a")], [*plan, Planned("ham"), Planned("spam", "a")])
    product = checked_report(lab, "full", "--rules", "2010")["products"]["a"]
    assert product["categories"]["ham"] == {"total": 10, "blocked": 9}
    assert (product["fp_rate"], product["over_sender_limit"], product["final_score"]) == (
        60,
        3,
        -80,
    )
    assert lab.report("full")["a"]["fp_rate"] == 90


def test_2010_takes_a_shared_verdict_but_no_private_vote_in_public(lab, server):
    products = [server.product("a"), server.product("b"), server.product("c", public=False)]
    plan = [
        Planned(None, "a b c"),
        Planned(None, "a b"),
        Planned(None),
        Planned("ham", "a b c"),
        Planned(None, feed="traps"),
    ]
    play(lab, products, plan, feeds=[{"name": "traps", "category": "spam"}])

    def labels(*args):
        report = checked_report(lab, "full", *args)
        categories = report["mail"]["categories"]
        assert ("voted" in warnings_of(report)) == bool(args)
        return categories["ham"], categories["spam"], report["mail"]["labelled_by_vote"]

    assert labels() == (1, 1, 0)
    assert labels("--rules", "2010") == (2, 2, 2)
    assert labels("--rules", "2010", "--public") == (2, 3, 3)


def test_rules_of_ones_own(lab, server):
    plan = [Planned("ham"), Planned("ham", "a"), Planned("spam", "a")]
    play(lab, [server.product("a")], plan)
    mine = (
        '\ufeffName = "mine";\r\nfp_penalty = 0.5;\r\nawards = { name = "gold"; final_score = 75; }'
    )
    report = checked_report(lab, "full", "--rules", lab.write("my rules", mine))
    product = report["products"]["a"]
    assert (report["rules"], product["final_score"], product["award"]) == ("mine", 75, "gold")

    edited = lab.write("edited", RULES.replace("fp_penalty = 5", "fp_penalty = 1"))
    assert lab.json("report", "full", "--rules", edited)["rules"] == "2.0 (edited)"
    assert lab.json("report", "full", "--rules", lab.write("copy", RULES))["rules"] == "2.0"

    for old, new, message in [
        ("unwanted_weight", "unwanted_wieght", "unwanted_weight"),
        ("99.5", "99.5001", "three decimals"),
        ('"2m"', '"2s"', "yellow must not be shorter than green"),
        ('p95 = "orange"', 'p95 = "blue"', "blue"),
    ]:
        bad = lab.write("bad", RULES.replace(old, new))
        stderr = lab.run("report", "full", "--rules", bad, expect=2).stderr
        assert f"{bad}:" in stderr and message in stderr


def test_one_flagged_trial_in_a_hundred_is_reliable_and_more_is_not(lab, start):
    def reply(delivery):
        return "550 5.1.1 User unknown" if delivery.sender.startswith("odd") else None

    server = start(PlannedFilter(lab.backend_port, rcpt=reply))
    plan = [Planned("ham") for _ in range(50)] + [Planned("spam", "a") for _ in range(49)]
    plan.append(Planned("spam", more={"sender": "odd@sender.example"}))
    play(lab, [server.product("a")], plan)
    report = checked_report(lab, "full", "--rules", "2010")
    product = report["products"]["a"]
    assert (product["reliable"], product["award"]) == (True, "vbspam")
    assert product["rejections"] == [
        {"step": "rcpt", "cause": "recipient", "count": 1, "flagged": True}
    ]
    assert set(warnings_of(report, "a")) == {"too_little_ham"}

    lab.run("exclude", 1, "--reason", "in doubt")
    report = checked_report(lab, "full", "--rules", "2010")
    product = report["products"]["a"]
    assert (product["reliable"], product["award"], product["rank"]) == (False, "none", None)
    assert product["lacked"] == {"vbspam": ["the result is unreliable"]}
    assert "1 rejected with a reply that blames recipient" in warnings_of(report, "a")["unreliable"]


def test_a_failure_is_warned_of(lab, start, server):
    def without_id(delivery):
        return add_header(b"Subject: other\r\n\r\nText.\r\n", "X-Scanned: yes")

    products = [
        server.product("fine", "a"),
        server.product("blind"),
        server.product("eager", spam_if=[{"header": "X-Scanned"}]),
        server.product("trusting", "a", scanned_if=None),
        server.product(
            "down", server=start(FakeFilter(lab.backend_port, rcpt="451 Down")).address, retries=0
        ),
        start(PlannedFilter(lab.backend_port, change=without_id)).product(
            "lossy", deadline="200ms"
        ),
    ]
    play(lab, products, [Planned("ham"), Planned("spam", "a")])
    report = checked_report(lab, "full")
    assert {
        name: set(warnings_of(report, name)) - {"too_little_ham"} for name in report["products"]
    } == {
        "fine": set(),
        "blind": {"marked_nothing"},
        "eager": {"marked_everything"},
        "trusting": {"no_scanned_if"},
        "down": {"unreliable"},
        "lossy": {"ham_vanished"},
    }
    assert "2 undelivered" in warnings_of(report, "down")["unreliable"]
    assert report["unmatched"] == 2 and "unmatched" in warnings_of(report)
    assert not warnings_of(checked_report(lab, "full", "--public"))
    assert report["products"]["lossy"]["delay"] is None
    assert [report["products"][name]["rank"] for name in ("fine", "trusting", "blind")] == [1, 1, 3]
    assert set(warnings_of(checked_report(lab, "partial"))) == {"no_products"}


def test_an_unwell_list_and_old_mail_are_warned_of(lab, start):
    lists = start(Rbldnsd(domains=zone_for(["a", "b"])))
    products = [planned_list(lists, "short", 2, max_items=1), lists.product("dead", "domain")]
    lab.clock.set("2026-03-02 12:00")
    play(lab, products, [Planned("ham"), Planned("spam", "a b", day=1)])
    report = checked_report(lab, "partial")
    assert set(warnings_of(report, "short")) == {"old_mail", "item_limit"}
    assert report["products"]["short"]["old_mail"] == 1
    assert {"unreliable", "unhealthy"} <= set(warnings_of(report, "dead"))
    assert report["groups"]["domain"]["comparisons"] == []


@pytest.mark.parametrize(
    ("now", "warned"), [("2026-03-03 09:00", False), ("2026-03-03 11:00", True)]
)
def test_old_mail_with_its_old_date_is_warned_of(lab, server, now, warned):
    lab.clock.set(now)
    play(lab, [server.product("a")], [Planned("spam", "a")], renew_date=False)
    assert ("old_mail" in warnings_of(checked_report(lab, "full"), "a")) == warned


def test_mail_not_yet_tried_is_pending(lab, server):
    play(lab, [server.product("a")], [Planned("spam", "a") for _ in range(5)], "--limit", 2)
    report = checked_report(lab, "full")
    product = report["products"]["a"]
    assert (product["outcomes"]["pending"], product["categories"]["spam"]["total"]) == (3, 2)
    assert not product["reliable"] and product["final_score"] is None
    assert set(warnings_of(report)) == {"one_sided"}


def test_an_outage_in_a_replay_goes_by_the_time_of_the_trial(lab, server):
    lab.clock.set("2026-06-01 10:00")
    play(lab, [server.product("a"), server.product("b")], [Planned("ham", "a b")])
    lab.clock.set("2026-06-02 10:00")
    import_plan(lab, [Planned("ham")])
    lab.run("run")
    day = ["--from", "2026-06-01", "--to", "2026-06-01"]
    lab.run("outage", "add", "--product", "a", *day, "--reason", "power cut")
    report = checked_report(lab, "full")
    a, b = report["products"]["a"], report["products"]["b"]
    assert (a["fp_rate"], a["left_out"]["outage"], b["fp_rate"]) == (0, 1, 50)
    assert "power cut" in warnings_of(report, "a")["outage"]


def change_of_mind(delivery):
    marked = follow_plan(delivery).replace(b"X-Verdicts:  ours", b"X-Verdicts:")
    return marked.replace(b"X-Verdicts:  new", b"X-Verdicts: ours")


@pytest.mark.parametrize(("lost", "status"), [(11, 0), (12, 1)])
def test_diff_of_two_runs_fails_only_if_significantly_worse(lab, start, server, lost, status):
    plan = [Planned("spam", "ours") for _ in range(lost)] + [
        Planned("spam", "new") for _ in range(3)
    ]
    play(lab, [server.product("ours")], [*plan, Planned("ham")], "--name", "before")
    upgraded = start(PlannedFilter(lab.backend_port, change=change_of_mind))
    lab.configure([upgraded.product("ours"), server.product("extra")], renew_date=True)
    lab.run("run", "--name", "after")
    lab.run(
        "diff",
        "before",
        "after",
        "--track",
        "full",
        "--fail-if-worse",
        "--allow-drop=100",
        expect=status,
    )
    lab.run("diff", "after", "before", "--fail-if-worse")
    diff = lab.json("diff", "before", "after")
    (pair,) = diff["pairs"]
    assert diff["warnings"] == ["extra is only in the run after."]
    assert [change["better"] for change in pair["changed"]] == [False] * lost + [True] * 3
    assert (pair["changed"][0]["a"], pair["changed"][0]["b"]) == ("marked", "passed")
    lab.run("diff", "before", "after", "--track", "partial", "--fail-if-worse", expect=1)
