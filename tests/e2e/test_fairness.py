"""No fool wins, and a fair test is left alone. Each feed of one lab is a test of its own.

For the manual's figures: SPAMLAB_ROUNDS=40 pytest -s tests/e2e/test_fairness.py -k seeded
"""

import os
import random
import re
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from harness import FakeFilter, Lab, add_header, make_mail, make_mbox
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
    """Returns what import said at the end."""
    for category, count in (("ham", hams), ("spam", spams)):
        mails = [make(chance, category == "spam") for _ in range(count)]
        said = lab.run(
            "import",
            "--feed",
            feed,
            "--category",
            category,
            lab.write(f"{feed}.{category}", make_mbox(mails)),
        )
    return said.stderr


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


def test_seeded_labs_of_one_stream_pass(start, tmp_path):
    labs, failed = 5 * ROUNDS, 0
    for seed in range(labs):
        chance = random.Random(seed)
        with Lab(tmp_path / str(seed) / "lab") as lab:
            lab.configure(keep_headers=KEPT)
            sizes = chance.choices([30, 100, 300], k=2)
            failed += "unfair" in take(lab, "test", one_stream(chance), chance, *sizes)
    print(f"a control failed in {failed} of {labs} labs")
    assert failed <= labs // 20
