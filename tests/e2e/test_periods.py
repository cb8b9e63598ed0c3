"""The calendar, closed periods, outages, withdrawals, feedback and disputes, on replayed mail."""

import csv
import json
import re

import pytest

from harness import libconfig, make_mail
from labkit.reputation import Reputation

# make_mail's mail arrived on 2 March 2026.
CALENDAR = {
    "periods": [{"name": "Q1", "from": "2026-02-20"}, {"name": "Q2", "from": "2026-05-10"}],
    "holidays": [{"name": "Easter", "from": "2026-04-03", "to": "2026-04-06"}],
    "maintenance": [{"from": "2026-04-20 08:00", "to": "2026-04-20 12:00"}],
}
TRAP = "secret-trap.example"


def configure(lab, products, calendar=CALENDAR):
    lab.configure(products=products, feeds=[{"name": "junk", "hide": [TRAP]}])
    lab.conf.write_text(lab.conf.read_text() + libconfig(calendar))


@pytest.fixture
def quarter(lab, start, fake_filter):
    """Two days after Q1. The filters blocked the ham 2 and missed the spam 4."""
    lab.products = [
        fake_filter().product("acme", public=True),
        fake_filter().product("hush"),
        start(Reputation({})).product("api", "domain", public=True),
    ]
    configure(lab, lab.products)
    lab.clock.set("2026-03-10 09:00")
    lab.import_mails([make_mail("hello"), make_mail("about spam")], "ham")
    links = [f"http://www.{TRAP}/", "http://shop.example/"]
    spam = [make_mail(subject, to=f"x@{TRAP}", links=links) for subject in ("spam", "offer")]
    lab.import_mails(spam, "spam", "junk")
    lab.run("run")
    return lab


def counts(lab, product, *args):
    categories = lab.report("full", *args)[product]["categories"]
    return [(categories[c]["blocked"], categories[c]["total"]) for c in ("ham", "spam")]


def test_the_calendar_is_listed_in_order(lab):
    configure(lab, [])
    lab.clock.set("2026-04-06 23:00")
    assert [
        list(each.values())[1:] for each in lab.json_lines("period", "list", "--format=json")
    ] == [
        ["official period", "2026-02-20T00:00:00Z", "2026-03-08T00:00:00Z", "ended"],
        ["holiday", "2026-04-03T00:00:00Z", "2026-04-07T00:00:00Z", "running"],
        ["maintenance", "2026-04-20T08:00:00Z", "2026-04-20T12:00:00Z", "coming"],
        ["official period", "2026-05-10T00:00:00Z", "2026-05-26T00:00:00Z", "coming"],
    ]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"name": "q1", "from": "2026-06-01"}, "two periods"),
        ({"name": "Q2", "from": "2026-03-07"}, "overlap"),
        ({"name": "Q2", "from": "06/07/2026"}, "ambiguous"),
        ({"name": "Q2", "from": "2026-06-02", "to": "2026-06-01"}, "must end after"),
        ({"name": "Q2", "from": "2026-06-02", "to": "2026-06-09", "days": 3}, "not both"),
        ({"name": "Q2"}, "from"),
    ],
)
def test_a_wrong_period_is_named_with_its_line(lab, second, cause):
    configure(lab, [], {"periods": [CALENDAR["periods"][0], second]})
    message = lab.run("period", "list", expect=2).stderr
    assert re.search(r"spamlab\.conf:\d+", message) and cause in message


def test_a_closed_period_can_be_made_again_and_shows_a_later_change(quarter):
    quarter.run("period", "close", "q1")
    published = ("full", "--public", "--format", "json")
    frozen = quarter.run("period", "show", "Q1", *published).stdout
    assert quarter.run("report", "--period", "Q1", *published).stdout == frozen
    assert quarter.run("period", "verify", "Q1").stdout.count("unchanged") == 4

    assert "closed period" in quarter.run("label", 2, "spam", "--reason", "second look").stderr
    found = quarter.run("period", "verify", "Q1", expect=1).stdout
    assert "changed: labels\n" in found and "mail 2: ham -> spam" in found
    assert "Changed since: labels" in quarter.run("report", "--period", "Q1", *published).stdout
    assert quarter.run("period", "show", "Q1", *published).stdout == frozen

    assert "closed already" in quarter.run("period", "close", "Q1", expect=1).stderr
    quarter.run("period", "close", "Q1", "--again", "--reason", "erratum")
    quarter.run("period", "verify", "Q1")
    assert quarter.run("period", "show", "Q1", *published).stdout != frozen
    assert quarter.run("period", "show", "Q1", *published, "--closing", 1).stdout == frozen


def test_a_private_product_leaves_no_trace_in_the_public_digest(quarter):
    quarter.run("period", "close", "Q1")
    public = quarter.run("report", "full", "--period", "Q1", "--public", "--format=json").stdout
    quarter.run("dispute", "open", 4, "--product", "hush", "--reason", "we held it")
    quarter.run("dispute", "accept", 1, "--verdict", "blocked", "--reason", "its log shows it")
    found = quarter.run("period", "verify", "Q1", expect=1).stdout
    assert re.search(
        r"full, private: +changed: outages or corrected trials\n +full, public: +unchanged", found
    )
    assert (
        quarter.run("report", "full", "--period", "Q1", "--public", "--format=json").stdout
        == public
    )


def test_a_period_closes_only_when_it_is_settled(quarter):
    assert "does not end until" in quarter.run("period", "close", "Q2", expect=1).stderr
    assert '"Q1"' in quarter.run("period", "close", "Q11", expect=2).stderr
    quarter.run("dispute", "open", 2, "--product", "acme", "--reason", "why")
    assert "dispute 1 is still open" in quarter.run("period", "close", "Q1", expect=1).stderr
    quarter.run("run", "--name", "begun", "--limit", 1)
    quarter.run("dispute", "reject", 1, "--reason", "it is ham")
    assert "pending" in quarter.run("period", "close", "Q1", expect=1).stderr
    assert "not closed" in quarter.run("period", "verify", "Q1", expect=1).stderr


def test_an_outage_holds_for_one_product_until_it_is_revoked(quarter):
    dates = ("--from", "2026-03-10", "--to", "2026-03-10")
    quarter.run("outage", "add", "--product", "acne", *dates, "--reason", "typo", expect=2)
    quarter.run("outage", "add", "--product", "acme", *dates, expect=2)
    own_date = ("--from", "2026-03-02", "--to", "2026-03-02", "--reason", "why")
    assert "no trial" in quarter.run("outage", "add", "--all", *own_date, expect=1).stderr
    quarter.run("outage", "add", "--product", "ACME", *dates, "--reason", "power cut")
    assert counts(quarter, "acme") == [(0, 0), (0, 0)]
    assert counts(quarter, "hush") == [(1, 2), (1, 2)]
    assert "power cut" in quarter.run("report", "full", "--all").stdout
    quarter.run("outage", "revoke", 1, "--reason", "wrong day")
    assert counts(quarter, "acme") == [(1, 2), (1, 2)]
    assert re.search("power cut; revoked .*wrong day", quarter.run("outage", "list").stdout)


def test_a_product_stays_in_a_period_that_has_begun(quarter):
    quarter.clock.set("2026-05-12")
    assert "has begun" in quarter.run("withdraw", "acme", "--reason", "bad", expect=1).stderr
    quarter.run("withdraw", "acme", "--reason", "bad", "--from", "2026-05-01", expect=1)
    quarter.run("withdraw", "hush", "--reason", "private", "--technical", expect=1)
    quarter.run("withdraw", "acme", "--reason", "its disk died", "--technical")
    assert "acme" not in quarter.run("report", "full", "--all", "--public", expect=None).stdout
    assert "acme" in quarter.report("full", "--public", "--period", "Q1")
    assert "acme" in quarter.report("full")
    quarter.run("withdraw", "acme", "--undo", "--reason", "mended")
    assert "acme" in quarter.report("full", "--public")


@pytest.mark.parametrize(("today", "leaves"), [("04-18", "05-09"), ("04-20", "05-26")])
def test_the_rules_of_2010_need_notice(lab, today, leaves):
    configure(lab, [{"name": "acme", "type": "smtp", "server": lab.backend, "public": True}])
    lab.clock.set(f"2026-{today} 12:00")
    done = lab.run("withdraw", "acme", "--rules", "2010", "--reason", "letter")
    assert f"leaves the public results on 2026-{leaves}" in done.stdout


def bundle(lab, product, *args):
    folder = lab.scratch / f"for-{product}-{len(list(lab.scratch.iterdir()))}"
    lab.run("feedback", "--product", product, "--out", folder, *args)
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_feedback_holds_the_misjudged_mail_as_it_was_sent(lab, fake_filter):
    acme = fake_filter()
    configure(lab, [acme.product("acme"), fake_filter().product("hush")])
    lab.clock.set("2026-03-10 09:00")
    lab.import_mails([make_mail("hello"), make_mail("about spam")], "ham")
    lab.import_mails([make_mail("offer", f"Dear x@{TRAP}\n", to=f"x@{TRAP}")], "spam", "junk")
    lab.run("run")
    files = bundle(lab, "acme")
    sent = {each.message["Subject"]: each.data for each in acme.received}
    mails = {name: data for name, data in files.items() if name.endswith(".eml")}
    assert mails == {"ham/2.eml": sent["about spam"], "spam/3.eml": sent["offer"]}
    assert b"MAIL FROM:<alice@sender.example>" in files["ham/2.log"]
    assert b"X-Spam: Yes" in files["ham/2.returned"]
    assert [each["name"] for each in json.loads(files["summary.json"])["products"]] == ["acme"]
    assert not re.search(b"hush|secret-trap", b"".join(files.values()))


def test_feedback_on_a_partial_solution_holds_its_lookups_and_no_trap(quarter):
    files = bundle(quarter, "api", "--period", "Q1")
    assert {"spam/3.eml", "spam/4.eml"} == {name for name in files if name.endswith(".eml")}
    assert b"shop.example" in files["spam/3.log"] and b"HTTP 200" in files["spam/3.log"]
    assert not re.search(b"acme|hush|secret-trap", b"".join(files.values()))


def test_feedback_samples_400_of_a_category_and_always_the_same(lab, start):
    configure(lab, [start(Reputation({})).product("api", "domain")])
    lab.clock.set("2026-03-10 09:00")
    lab.import_mails([make_mail() for _ in range(430)], "spam")
    lab.import_mails([make_mail() for _ in range(3)], "unwanted")
    lab.run("run")
    files = bundle(lab, "api")
    ids = [int(row["id"]) for row in csv.DictReader(files["misjudged.csv"].decode().splitlines())]
    assert len(set(ids)) == sum(name.endswith(".eml") for name in files) == 403
    assert ids[-3:] == [431, 432, 433] and ids[399] > 400 and ids[0] < 30
    assert b"430 missed" in files["README.txt"]
    assert bundle(lab, "api")["misjudged.csv"] == files["misjudged.csv"]


def test_there_is_no_feedback_in_a_period_a_holiday_or_maintenance(quarter):
    seasons = {"05-25 23:00": "Q2", "04-06 23:00": "Easter", "04-20 09:00": "maintenance"}
    for when, name in seasons.items():
        quarter.clock.set(f"2026-{when}")
        assert name in quarter.run("feedback", "--product=acme", "--out=out", expect=1).stderr
    assert not (quarter.scratch / "out").exists()


def test_an_accepted_dispute_corrects_the_label_for_all_or_one_trial(quarter):
    log = quarter.write("acme.log", "queued as 4F2A1 \x1b[2J\n")
    quarter.run("dispute", "open", 2, "--product", "acme", "--reason", "forged", "--attach", log)
    quarter.run("dispute", "open", 2, "--product", "acme", "--reason", "twice", expect=1)
    quarter.run("dispute", "open", 4, "--product", "acme", "--reason", "we held it")
    quarter.run("dispute", "open", 4, "--product", "hush", "--reason", "so did we")
    quarter.run("dispute", "accept", 2, "--verdict", "passed", "--reason", "no change", expect=1)
    quarter.run("dispute", "accept", 1, "--category", "spam", "--reason", "it is")
    quarter.run("dispute", "accept", 2, "--verdict", "blocked", "--reason", "its log shows it")
    quarter.run("dispute", "reject", 3, "--reason", "no log")
    quarter.run("dispute", "accept", 3, "--exclude", "--reason", "decided", expect=1)
    quarter.run("dispute", "show", 4, expect=2)

    assert counts(quarter, "acme") == [(0, 1), (3, 3)]
    assert counts(quarter, "hush") == [(0, 1), (2, 3)]
    disputes = quarter.json_lines("dispute", "list", "--format", "json")
    assert [(each["state"], each["before"], each["after"]) for each in disputes] == [
        ("accepted", "ham", "spam"),
        ("accepted", "passed (outcome passed)", "blocked"),
        ("rejected", None, None),
    ]
    assert "ham -> spam, by dispute 1" in quarter.run("explain", 2).stdout
    assert "queued as 4F2A1 \\x1b[2J" in quarter.run("dispute", "show", 1).stdout.replace(
        "1B", "1b"
    )


def test_the_seven_days_run_from_the_end_of_the_period_or_from_its_feedback(quarter):
    def contest(when, mail, product, *more, expect):
        quarter.clock.set(f"2026-03-{when}")
        args = ("dispute", "open", mail, "--product", product, "--reason", "why", *more)
        return quarter.run(*args, expect=expect)

    bundle(quarter, "acme", "--period", "Q1")
    contest("14 23:58", 1, "hush", expect=0)
    assert "ended on 2026-03-15T00:00" in contest("15 00:01", 2, "hush", expect=1).stderr
    bundle(quarter, "acme", "--period", "Q1")
    contest("17 08:58", 1, "acme", expect=0)
    contest("17 09:10", 2, "acme", expect=1)
    assert "opened late" in contest("17 09:10", 2, "acme", "--late", expect=0).stdout


def test_feedback_samples_each_kind_of_spam_by_itself(lab, start):
    configure(lab, [start(Reputation({})).product("api", "domain")])
    lab.clock.set("2026-03-10 09:00")
    for category, count in ("spam", 500), ("phishing", 10), ("spam,malware", 10):
        lab.import_mails([make_mail() for _ in range(count)], category)
    lab.run("run")
    rows = csv.DictReader(bundle(lab, "api")["misjudged.csv"].decode().splitlines())
    kinds = [row["categories"] for row in rows]
    assert [kinds.count(kind) for kind in ("spam", "spam,phishing", "spam,malware")] == [
        400,
        10,
        10,
    ]
