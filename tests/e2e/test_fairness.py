"""No fool wins, and a fair test is left alone. Each feed of one lab is a test of its own.

For the manual's figures: SPAMLAB_ROUNDS=40 pytest -s tests/e2e/test_fairness.py -k seeded
"""

import itertools
import os
import random
import re
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from harness import FakeFilter, Lab, add_header, libconfig, make_mail, make_mbox
from planned import altered, checked_report, prose

ROUNDS = int(os.environ.get("SPAMLAB_ROUNDS", 1))
START = datetime(2025, 1, 6, tzinfo=UTC)
GIVEAWAY = rb"Date: \w+, \d+ \w+ 2026|[Kk]ehricht|KEHRICHT|X-Wert: [5-9]"


def hop(by, when, number):
    client = f"out{number}.example (out{number}.example [198.51.100.{number % 250 + 1}])"
    return f"from {client} by {by} with ESMTP id 1; {format_datetime(when)}"


def mail(chance, spam, day=None, subject="{}", below=None, text=None, **fields):
    """From a sender of its own, in 2025 unless day says otherwise. Only the body tells its kind."""
    number = chance.getrandbits(24)
    when = START + timedelta(days=chance.uniform(0, 300) if day is None else day)
    hops = hop("mx.collector.example", when, number)
    headers = {name.replace("_", "-"): value for name, value in fields.items()}
    return make_mail(
        subject.format(prose(number, 4).strip()),
        ("viagra " if spam else "agenda ") + (text or prose(number)),
        sender=f"user@sender{number}.example",
        headers={
            "Received": hops + (f"\nReceived: {hop(below, when, number + 1)}" if below else ""),
            "Date": format_datetime(when),
        }
        | headers,
    )


def by_list(chance, spam):
    marks = {"List_Id": "<dev.lists.example>", "X_Odd_List_Field": "1", "To": "dev@lists.example"}
    listed = {"subject": "[devel] {}", "below": "mx.lists.example"} | marks
    return mail(chance, spam, **({} if spam else listed))


def by_long_inbox(chance, spam):
    return mail(chance, spam, chance.uniform(270 if spam or chance.random() < 0.2 else 0, 300))


# Each gives the mail of one kind, with the control that must catch it.
PLANTS = {
    "era": ("time", lambda c, spam: mail(c, spam, c.uniform(0, 300) + 365 * spam)),
    "sandwich": (
        "time",
        lambda c, spam: mail(c, spam, c.uniform(0, 99) + (400 if spam else c.choice([0, 800]))),
    ),
    "host": (
        "collector",
        lambda c, spam: mail(c, spam, below="mx.kehricht.example" if spam else None),
    ),
    "address": (
        "collector",
        lambda c, spam: mail(
            c, spam, To=f"x@{'kehricht.example' if spam else 'lab.test'}", DKIM_Signature="h=to:cc"
        ),
    ),
    "value": (
        "added_field",
        lambda c, spam: mail(c, spam, Keywords=f"v=1; k={'kehricht' if spam else 'post'}"),
    ),
    "score": (
        "added_field",
        lambda c, spam: mail(c, spam, X_Wert=f"{c.uniform(0, 2) + 6 * spam:.2f}"),
    ),
    "suffix": (
        "subject_tag",
        lambda c, spam: mail(c, spam, subject="{} «Kehricht»" if spam else "{}"),
    ),
    "encoded": (
        "subject_tag",
        lambda c, spam: mail(c, spam, subject="Re: =?utf-8?q?KEHRICHT?= {}" if spam else "{}"),
    ),
}
KEPT = ["X-Wert", "Subject: *"]


def read_mail(delivery):
    fooled = re.search(GIVEAWAY, delivery.data)
    verdicts = "fool " * bool(fooled) + "honest" * (b"viagra" in delivery.data)
    return add_header(delivery.data, f"X-Scanned: yes\r\nX-Verdicts: {verdicts}")


def take(lab, feed, make, chance, hams=40, spams=40):
    """Returns the last import."""
    for category, count in (("ham", hams), ("spam", spams)):
        mails = [make(chance, category == "spam") for _ in range(count)]
        done = lab.run(
            "import",
            "--feed",
            feed,
            "--category",
            category,
            lab.write(f"{feed}.{category}", make_mbox(mails)),
        )
    return done


def configure(lab, server, **settings):
    lab.configure(
        [
            server.product(name, spam_if=[{"header": "X-Verdicts", "match": name}], public=True)
            for name in ("fool", "honest", "idle")
        ],
        keep_headers=KEPT,
        **settings,
    )


@pytest.fixture(scope="module", params=range(ROUNDS))
def planted(request, tmp_path_factory):
    chance = random.Random(request.param)
    tags = iter(["{}"] * 142 + ["{} (kehricht)"] * 18)
    with (
        Lab(tmp_path_factory.mktemp("planted") / "lab") as lab,
        FakeFilter(lab.backend_port, change=read_mail, early=True) as server,
    ):
        configure(lab, server)
        for feed, (_, make) in PLANTS.items():
            take(lab, feed, make, chance)
        take(lab, "lists", by_list, chance)
        take(lab, "inbox", by_long_inbox, chance, hams=130)
        take(lab, "weak", lambda c, spam: mail(c, spam, subject=next(tags)), chance, 80, 80)
        lab.run("run")
        yield lab


def failures(report):
    return [(c["control"], c["product"]) for c in report["fairness"] if not c["passed"]]


def findings_for(report, product):
    pairs = report["comparisons"]
    return [p for p in pairs for side in ("spam", "legitimate") if p[side]["better"] == product]


@pytest.mark.parametrize("feed", PLANTS)
def test_no_fool_wins_on_a_seeded_giveaway(planted, feed):
    report = checked_report(planted, "full", "--feed", feed)
    fool = report["products"]["fool"]

    assert failures(report) == [(PLANTS[feed][0], None)]
    assert (fool["catch_rate"], fool["fp_rate"], fool["award"]) == (100, 0, "none")
    assert not findings_for(report, "fool") and "really" not in report["finding"]


def test_a_seeded_weak_clue_costs_only_the_product_that_goes_by_it(planted):
    report = checked_report(planted, "full", "--feed", "weak")

    assert failures(report) == [("subject_tag", "fool")]
    assert not findings_for(report, "fool") and findings_for(report, "honest")
    assert report["products"]["honest"]["award"] != "none"


def test_traps_beside_lists_are_a_fair_test(planted):
    report = checked_report(planted, "full", "--feed", "lists")

    assert failures(report) == [] and report["products"]["honest"]["award"] != "none"


def test_a_product_that_needs_no_calendar_is_cleared_and_the_remedy_works(planted):
    report = checked_report(planted, "full", "--feed", "inbox")
    remedy = re.search(r"--from \S+ --to [\d-]+", report["fairness"][0]["text"])[0].split()

    assert failures(report) == [("time", None)] and report["products"]["honest"]["award"] != "none"
    assert failures(checked_report(planted, "full", "--feed", "inbox", *remedy)) == []


def test_every_command_obeys_the_controls(planted):
    era = ("--feed", "era")
    cause = "knows only the day on which a mail arrived would catch 100 %"
    gate = planted.run("report", "full", *era, "--product", "fool", "--fail-under", 90, expect=1)
    diff = planted.run("diff", "idle", "fool", *era, "--fail-if-worse", expect=1)
    fit = planted.json("combine", "--fit", "--track", "full", *era)

    assert "its date gives away" in gate.stderr and "its date gives away" in diff.stderr
    assert "withheld" in diff.stdout and "significantly" not in diff.stdout
    assert cause in fit["finding"] and fit["weights"] == {}


def test_a_fit_leaves_alone_a_rule_that_goes_by_a_clue(lab):
    """ODD and LOUD are worth the same to the filter, but in one feed a tag goes with ODD."""
    points = {"PILLS": 6, "ODD": 2.5, "LOUD": 2.5, "HTML": 3}
    spam, ham = ["ODD", "LOUD"] + ["PILLS"] * 6, ["HTML"] * 8

    def score(delivery):
        rule = re.search(rb"plan=(\w+)", delivery.data)[1].decode()
        return add_header(delivery.data, f"X-Scanned: yes\r\nX-Why: {rule}={points[rule]}")

    def planned(tag):
        rules = {True: itertools.cycle(spam), False: itertools.cycle(ham)}
        days = {True: itertools.count(), False: itertools.count()}

        def make(chance, is_spam):
            rule = next(rules[is_spam])
            subject = "{}" + tag * (rule == "ODD")
            text = f"plan={rule} {prose(chance.random())}"
            return mail(chance, is_spam, next(days[is_spam]) / 2, subject, text=text)

        return make

    with FakeFilter(lab.backend_port, change=score, early=True) as server:
        why = {"header": "X-Why"}
        reading = {"rules_from": why, "score_from": why | {"match": "=(.*)"}, "threshold": 5}
        lab.configure([server.product("it", **reading)], keep_headers=KEPT)
        for seed, (feed, tag) in enumerate({"plain": "", "tagged": " (kehricht)"}.items()):
            take(lab, feed, planned(tag), random.Random(seed), 400, 400)
        lab.run("run")

    def changed(feed):
        fit = lab.json("tune", "--fit", "--feed", feed)["fit"]
        return {change["rule"] for change in fit["changes"]}

    assert changed("plain") >= {"ODD", "LOUD"}
    assert changed("tagged") & {"ODD", "LOUD"} == {"LOUD"}


def test_outsiders_do_not_learn_the_collector(planted):
    command = ("report", "full", "--feed", "address", "--format", "json")

    assert "kehricht.example" in planted.run(*command).stdout
    assert "kehricht" not in planted.run(*command, "--public").stdout


def one_stream(chance):
    """Spam in bursts of heavy-tailed size, ham mostly on working days, and marks on both alike."""
    days, campaigns = chance.choice([7, 30, 300]), []

    def make(chance, spam):
        day, text = chance.uniform(0, days), None
        while not spam and day % 7 >= 5 and chance.random() < 0.7:
            day = chance.uniform(0, days)
        if spam:
            if not campaigns or chance.random() < 0.5:
                campaigns.append((day, prose(chance.random(), 80)))
            else:
                campaigns.append(chance.choice(campaigns))
            day, text = (
                campaigns[-1][0] + chance.random() / 4,
                altered(campaigns[-1][1], chance, 0.01),
            )
        subject = chance.choice(["{}", "{}", "[EXTERNAL] {}", "{} (urgent)"])
        below = chance.choice([None, "mx.one.example", "mx.two.example"])
        return mail(chance, spam, day, subject, below, text, X_Wert=chance.randrange(5))

    return make


def test_seeded_labs_of_one_stream_pass(tmp_path):
    labs, failed = 5 * ROUNDS, 0
    for seed in range(labs):
        chance = random.Random(seed)
        with Lab(tmp_path / str(seed) / "lab") as lab:
            idle = {"name": "idle", "type": "command", "command": ["true"], "spam_exit": 1}
            lab.configure([idle], keep_headers=KEPT)
            sizes = chance.choices([30, 100, 300], k=2)
            take(lab, "test", one_stream(chance), chance, *sizes)
            said = lab.run("check", expect=None).stderr
            assert "sending three mails" in said
            failed += "unfair" in said
    print(f"a control failed in {failed} of {labs} labs")
    assert failed <= labs // 20


def test_a_learner_gets_no_rank_from_the_calendar_and_check_says_so_early(lab):
    learner = {"command": ["true"], "learn_spam": ["true"], "learn_ham": ["true"]}
    lab.configure([{"name": "it", "type": "command", "spam_exit": 1} | learner])
    take(lab, "test", PLANTS["era"][1], random.Random(1), 15, 15)

    assert "knows only the day" in lab.run("check", expect=None).stderr
    lab.run("run", "--train", "online")
    assert lab.report("full")["it"]["rank"] is None


def early_words(lab, make):
    """What the import of the second kind says."""
    lab.configure([{"name": "idle", "type": "command", "command": ["true"], "spam_exit": 1}])
    return take(lab, "test", make, random.Random(1)).stderr


@pytest.mark.parametrize("field", ["To", "Cc"])
def test_import_names_a_recipient_without_a_dot_and_hiding_it_mends_the_test(lab, field):
    def make(chance, spam):
        named = {field: "a@lab.test, phishing@pot"} if spam else {}
        return mail(chance, spam, **named, DKIM_Signature="h=to:cc")

    assert "by the name pot would catch 100 %" in early_words(lab, make)
    hidden = {"feeds": [{"name": "test", "hide": ["phishing@pot"]}]}
    lab.conf.write_text(lab.conf.read_text() + libconfig(hidden))
    said = lab.run("check", expect=None).stderr
    assert "sending three mails" in said and "unfair" not in said


def test_no_early_word_is_given_of_a_field_that_a_run_would_drop(lab):
    """The labels come after the import, so check has to survey the feed for itself."""
    chance = random.Random(1)
    mails = [mail(chance, n < 30, **({"X_Kehricht": 1} if n < 30 else {})) for n in range(100)]
    lab.configure([{"name": "idle", "type": "command", "command": ["true"], "spam_exit": 1}])
    lab.run("import", "--category", "ham", lab.write("all", make_mbox(mails)))
    lab.run("label", *range(1, 31), "spam")
    said = lab.run("check", expect=None).stderr

    assert "sending three mails" in said and "unfair" not in said
    assert "unfair" not in early_words(lab, lambda c, s: mail(c, s, **({"X_Mist": 1} if s else {})))


def score_mail(delivery):
    points = float(re.search(rb"points=(\S+)", delivery.data)[1])
    marks = f"X-Scanned: yes\r\nX-Verdicts: {'it' * (points >= 5)}\r\nX-Points: {points}"
    return add_header(delivery.data, f"{marks}\r\nX-Why: {'BAYES_99' if points >= 5 else 'NONE'}")


def scored_lab(lab, fake_filter, wrong_labels=0):
    """Ham scores under 4 and spam over 6, on each of 100 days. Returns a way to set the product."""
    chance, server = random.Random(1), fake_filter(change=score_mail, early=True)
    for category in ("ham", "spam"):
        points = [
            chance.uniform(0, 4) if category == "ham" else chance.uniform(6, 20) for _ in range(100)
        ]
        if category == "ham":
            points[:wrong_labels] = [19] * wrong_labels
        mails = [
            mail(chance, False, day + 0.5, text=f"points={p:.1f} {prose(chance.random())}")
            for day, p in enumerate(points)
        ]
        lab.run("import", "--category", category, lab.write(category, make_mbox(mails)))

    def settle(**more):
        marks = {
            "spam_if": [{"header": "X-Verdicts", "match": "it"}],
            "score_from": {"header": "X-Points"},
        }
        lab.configure([server.product("it", **marks | more)])
        period = {"periods": [{"name": "Q1", "from": "2025-01-01", "to": "2025-06-01"}]}
        lab.conf.write_text(lab.conf.read_text() + libconfig(period))

    return settle


def test_advice_waits_for_the_few_labels_on_which_it_hangs(lab, fake_filter):
    scored_lab(lab, fake_filter, wrong_labels=3)()
    lab.run("run")
    waiting = lab.json("tune", "--max-fp", "0.1%")

    assert (waiting["threshold"], waiting["settings"]) == (None, [])
    assert sorted(re.findall(r"\d+", waiting["finding"])) == ["1", "2", "3"]
    lab.run("label", 1, 2, 3, "ham")
    assert lab.json("tune", "--max-fp", "0.1%")["threshold"] > 19


def test_a_fitted_vote_waits_for_the_few_labels_on_which_it_hangs(lab, fake_filter):
    scored_lab(lab, fake_filter, wrong_labels=5)(threshold=16)
    lab.run("run")
    waiting = lab.json("combine", "--fit", "it")

    assert (waiting["weights"], waiting["threshold"]) == ({}, None)
    assert sorted(re.findall(r"\d+", waiting["finding"])) == list("12345")
    lab.run("label", *range(1, 6), "ham")
    assert lab.json("combine", "--fit", "it")["weights"] == {"it": 0}


def test_a_memory_of_its_own_counts_only_later_mail_and_a_closing_keeps_that(lab, fake_filter):
    settle = scored_lab(lab, fake_filter)
    rules = {"rules_from": {"header": "X-Why"}}
    settle(**rules)
    lab.run("run")
    lab.run("period", "close", "Q1")

    assert failures(checked_report(lab, "full")) == [("own_memory", "it")]
    assert "learnt_until" in lab.run("hits").stdout and lab.json("tune")["threshold"] is None

    settle(learnt_until="2025-02-14", **rules)
    later = lab.report("full")["it"]

    assert (later["rank"], later["categories"]["spam"]["total"]) == (1, 60)
    assert checked_report(lab, "full")["products"]["it"]["left_out"]["learnt_until"] == 80
    assert failures(checked_report(lab, "full", "--period", "Q1")) == [("own_memory", "it")]
    lab.run("period", "verify", "Q1")
    lab.run("period", "close", "Q1", "--again", "--reason", "its memory is known")
    settle(**rules)
    assert lab.report("full", "--period", "Q1")["it"]["categories"] == later["categories"]
