"""What is said of a product or a pair agrees wherever it is said."""

import re

import pytest
from pytest import approx

from harness import Lab
from harness.screen import Screen
from planned import Planned, PlannedFilter, checked_report, import_plan, warnings_of


@pytest.fixture(scope="module")
def trio(tmp_path_factory):
    """Only keen catches six of the spam. All three block two of the newsletters."""
    plan = [Planned("spam", "keen") for _ in range(6)]
    plan += [Planned("ham") for _ in range(10)]
    plan += [
        Planned(
            "newsletter",
            "keen dull idle" * (n < 2),
            feed="news",
            more={"sender": f"news@{n}.example"},
        )
        for n in range(10)
    ]
    with (
        Lab(tmp_path_factory.mktemp("trio") / "lab") as lab,
        PlannedFilter(lab.backend_port) as server,
    ):
        lab.configure([server.product(word) for word in ("keen", "dull", "idle")])
        import_plan(lab, plan)
        lab.run("run")
        yield lab


@pytest.mark.parametrize("names", [("keen", "dull"), ("dull", "keen")])
def test_a_pair_has_the_same_finding_in_the_report_and_in_diff(trio, names):
    """Six to none gives p = 1/32, which Holm's correction for two such pairs doubles."""
    (reported,) = (
        pair
        for pair in checked_report(trio, "full")["comparisons"]
        if {pair["a"], pair["b"]} == set(names)
    )
    (pair,) = trio.json("diff", *names)["pairs"]
    for spam in (reported["spam"], pair["comparison"]["spam"]):
        assert (spam["p"], spam["adjusted_p"], spam["better"]) == (
            approx(1 / 32),
            approx(1 / 16),
            None,
        )
    assert "cannot be told apart" in trio.run("diff", *names, "--fail-if-worse").stdout


def test_the_finding_says_why_it_differs_from_the_ranking(trio):
    report = checked_report(trio, "full")
    assert report["products"]["keen"]["fp_rate"] == approx(100 * 0.2 * 2 / (10 + 0.2 * 10))
    assert "keen would lose 1,000 legitimate" in report["finding"]
    assert "a newsletter weighs 0.2 against ham" in report["finding"]
    assert "unwanted" not in report["finding"]


def test_it_says_nothing_of_weights_where_the_figures_agree(trio):
    assert "weighs" not in checked_report(trio, "full", "--feed", "test")["finding"]


def test_nobody_leads_by_a_final_score_that_does_not_exist(trio):
    for feed in "news", "test":
        lacks_one = feed == "news"
        finding = trio.json("report", "full", "--feed", feed)["finding"]
        said = trio.run("diff", "keen", "dull", "--feed", feed).stdout
        assert ("there is no leader" in finding, "no final score" in said) == (lacks_one,) * 2
        assert ("better final score" in said) != lacks_one


def test_failed_trials_are_no_proof_of_a_difference(lab, fake_filter):
    down = fake_filter(rcpt=lambda _: "451 4.3.0 Down").product("down", retries=0)
    lab.configure([down, fake_filter().product("up")])
    hams = [{"sender": f"a@{n}.example", "ip": f"198.{n + 20}.1.7"} for n in range(12)]
    import_plan(lab, [Planned("ham", more=more) for more in hams])
    lab.run("run", expect=None)
    said = lab.run("diff", "down", "up", "--fail-if-worse", expect=1)
    assert "failed or pending trials could explain" in said.stdout and "withheld" in said.stdout
    assert "down is unreliable" in said.stderr


def test_an_outage_on_the_hard_mail_wins_no_place(lab, start):
    """weak is never right where good is wrong, but its outage covers the day on which both err."""
    server = start(PlannedFilter(lab.backend_port))
    lab.configure([server.product("good"), server.product("weak")], renew_date=True)
    hard = [Planned("ham", "good weak") for _ in range(3)]
    easy = [Planned("spam", "good" + " weak" * (n > 0)) for n in range(10)]
    for day, plan in ("2026-06-01", hard), ("2026-06-02", [*easy, Planned("ham")]):
        lab.clock.set(f"{day} 10:00")
        import_plan(lab, plan)
        lab.run("run")
    day = ["--from", "2026-06-01", "--to", "2026-06-01"]
    lab.run("outage", "add", "--product", "weak", *day, "--reason", "cut")

    for options, first in ([], "good"), (["--public"], "weak"):
        report = checked_report(lab, "full", *options)
        scores = {name: each["final_score"] for name, each in report["products"].items()}
        assert scores == {"good": -275, "weak": 90} and report["products"][first]["rank"] == 1
        assert "where both have a verdict, good scores higher" in report["finding"]
        assert ("no leader" in report["finding"]) == (first == "weak")
        assert "good does better than weak" in warnings_of(report)["other_mail"]
        assert "without 3 of 14 mails" in warnings_of(report, "weak")["outage"]


def test_a_cap_on_newsletters_is_not_shown_as_their_rate(lab, start):
    lab.configure([start(PlannedFilter(lab.backend_port)).product("it")])
    news = [
        Planned("newsletter", "it" * (n < 3), feed="news", more={"sender": f"a@{n}.example"})
        for n in range(5)
    ]
    import_plan(lab, [*news, Planned("ham"), Planned("spam", "it")])
    lab.run("run")
    it = lab.report("full")["it"]
    assert it["feeds"]["news"]["fp_rate"] == 60
    assert it["fp_rate"] == approx(100 * 0.2 * 1 / (1 + 0.2 * 5))


def test_diff_opens_with_the_finding_and_shows_a_dispute(lab, start):
    server = start(PlannedFilter(lab.backend_port))
    lab.configure([server.product("a"), server.product("b")])
    lab.write("box/Inbox/1.eml", Planned("ham", "a b").content())
    for n in range(8):
        junk = lab.write(f"box/Junk/{n}.eml", Planned("spam", "b").content())
    lab.run("import", junk.parents[1])
    lab.run("run")
    (ham,) = lab.json_lines("list", "--mails", "--category", "ham", "--format", "json")
    lab.run("dispute", "open", ham["id"], "--product", "a", "--reason", "it was tagged before")
    lab.run("dispute", "accept", 1, "--verdict", "passed", "--reason", "so it was")
    text = " ".join(lab.run("diff", "a", "b").stdout.split())
    assert text.index("b catches more spam than a") < text.index("not yet known")
    assert "ham passed, by a dispute marked wrong" in text


def test_a_leader_must_beat_each_rival_and_not_just_the_second(lab, start):
    """first beats second by 9 spams to 0, and third by 19 to 9, which may be chance."""
    server = start(PlannedFilter(lab.backend_port))
    lab.configure([server.product(name) for name in ("first", "second", "third")])
    counts = {"first second third": 5, "first": 9, "first second": 10, "third": 9, "": 1}
    plan = [Planned("spam", blockers) for blockers, n in counts.items() for _ in range(n)]
    import_plan(lab, [*plan, Planned("ham")])
    lab.run("run")
    report = checked_report(lab, "full")
    assert [report["products"][name]["rank"] for name in ("first", "second", "third")] == [1, 2, 3]
    assert "first catches more spam than second" in report["comparisons"][0]["text"]
    assert report["finding"].startswith("first has the highest score, but its lead over third may")


def test_the_hint_for_learnt_mail_gives_all_products_the_same(lab, start):
    server = start(PlannedFilter(lab.backend_port))
    lab.configure([server.product(f"p{day}", learnt_until=f"2026-03-0{day}") for day in (2, 3)])
    import_plan(lab, [Planned(kind, day=day) for kind in ("ham", "spam") for day in (2, 3, 4)])
    lab.run("run")
    start_at = re.search(r'--from "(.*)"', warnings_of(checked_report(lab, "full"), "p2")["learnt"])
    later = lab.report("full", "--from", start_at[1]).values()
    assert [each["trials"] for each in later] == [2, 2]


def test_mail_without_a_mark_hides_no_difference_and_asks_for_no_new_run(lab, start):
    today = {"name": "today", "type": "recorded", "preset": "spamassassin"}
    lab.configure([today, start(PlannedFilter(lab.backend_port)).product("new")])
    marks = b"X-Spam-Flag: YES\nX-Spam-Checker-Version: 4\n"
    lab.import_mails([marks * (n > 0) + Planned("spam").content() for n in range(10)], "spam")
    lab.run("run")
    text = " ".join(lab.run("diff", "today", "new").stdout.split())
    assert "today catches more spam than new. " in text and "today is unreliable" in text
    assert len(lab.json_lines(*Screen(lab, "full").command, "--format", "json")) == 1


def test_nobody_leads_a_cycle_and_the_next_step_ends_it(lab, start):
    """mid beats good on all the mail, good beats late on the last day, and late beats mid there."""
    server = start(PlannedFilter(lab.backend_port))
    late = server.product("late", learnt_until="2026-03-02")
    lab.configure([server.product("mid"), server.product("good"), late])
    counts = {(2, "mid"): 8, (3, "good late mid"): 1, (3, "good late"): 3, (3, "good"): 2}
    plan = [Planned("spam", by, day=day) for (day, by), n in counts.items() for _ in range(n)]
    import_plan(lab, [*plan, Planned("ham", day=2), Planned("ham", day=3)])
    lab.run("run")
    assert checked_report(lab, "full")["finding"].startswith("There is no leader: mid stands first")
    later = lab.json(*Screen(lab, "full").command)
    assert [product["name"] for product in later["products"]] == ["good", "late", "mid"]


def test_nobody_leads_a_rival_with_which_it_shares_no_mail(lab, start):
    server = start(PlannedFilter(lab.backend_port))
    lab.configure([server.product(name) for name in ("a", "b", "idle")], renew_date=True)
    for day, down in ("2026-06-01", "a"), ("2026-06-02", "b"):
        lab.clock.set(f"{day} 10:00")
        import_plan(lab, [*(Planned("spam", "a b") for _ in range(9)), Planned("ham")])
        lab.run("run")
        lab.run("outage", "add", "--product", down, "--from", day, "--to", day, "--reason", "cut")
    assert "no leader: a shares no mail with b" in checked_report(lab, "full")["finding"]


def test_a_fit_halves_the_mail_that_counts(lab, start):
    server = start(PlannedFilter(lab.backend_port))
    own = {"learnt_until": "2026-03-02", "score_from": {"header": "X-Points"}}
    lab.configure([server.product("it", **own)])
    for kind, by, score in ("spam", "it", 9), ("ham", "", 0):
        mails = [
            Planned(kind, by, score, day=2 + n // 45, more={"sender": f"a@{n}.example"})
            for n in range(90)
        ]
        lab.import_mails([mail.content() for mail in mails], kind)
    lab.run("run")
    advice = lab.json("tune")
    assert (advice["fitted_on"], advice["judged_on"]) == (46, 44)
