"""Once a period has begun, only a recorded decision changes it, and nothing private gets out."""

import copy
import csv
import os
import random
import re
import shutil
import signal
from contextlib import ExitStack

import pytest

from harness import Lab, address, free_port, make_mail, send_mail
from planned import Planned
from season import Season

EARNED = {"good": 100, "hush": 75, "half": 50}
TRAP = "secret-trap.example"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with ExitStack() as stack:
        yield Season(stack.enter_context, tmp_path_factory.mktemp("season") / "lab")


@pytest.fixture
def season(original, lab):
    return original.copy_to(lab)


def warnings(lab, *args, track="full"):
    report = lab.json("report", track, "--period", "Q1", *args)
    return "\n".join(each["text"] for each in report["warnings"])


def contents(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_period_keeps_its_dates_but_for_a_decision(season, lab):
    season.periods[0]["from"] = "2026-02-11"
    season.configure()
    season.serve("2026-02-12", [Planned("spam", "good half hush"), Planned("ham")])
    assert season.scores()["half"] == pytest.approx(100 * 11 / 21, abs=0.001)
    assert "keeps its dates" in lab.run("period", "list").stderr

    lab.run("period", "redate", "Q1", expect=2)
    lab.run("period", "redate", "Q1", "--reason", "ring 555-0100")
    assert season.scores()["half"] == 100
    public = warnings(lab, "--public")
    assert "had begun with the dates 2026-02-07" in public and "555" not in public
    assert "555-0100" in warnings(lab)


def test_another_name_does_not_free_a_period(season, lab):
    serving = lab.spawn("serve", ports=season.ports.values())
    season.periods[0] = {"name": "Spring", "from": "2026-02-11"}
    season.periods[1]["from"] = "2026-03-01"
    season.configure()
    serving.popen.send_signal(signal.SIGHUP)
    serving.wait_for(lambda: "settings reloaded" in serving.stderr)
    serving.stop()
    listed = lab.json_lines("period", "list", "--format=json")
    assert [(each["name"], each["from"][:10]) for each in listed] == [
        ("Q1", "2026-02-07"),
        ("Q2", "2026-05-01"),
    ]
    assert season.scores() == EARNED
    lab.run("report", "full", "--period", "Spring", expect=2)


def test_changes_in_a_period_are_shown_and_relabel_nothing(season, lab):
    zone = season.products["list"]["zone"]
    season.feeds[1] |= {"category": "spam", "hide": [TRAP]}
    season.change("hush", retries=1)
    season.change("list", zone="other.example")
    season.serve("2026-02-12", [])
    lab.run("rescore")
    assert season.scores() == EARNED
    assert f"zone: was {zone}; is now other.example" in lab.run("status", "--format=json").stdout
    lab.run("label", 1, "ham")
    public = warnings(lab, "--public", track="partial")
    assert f"list: zone was {zone}; is now other.example" in public
    assert 'hams: category was "ham"; is now "spam"' in public
    assert "excluded 1 mail" in public
    assert not re.search(f"hush|{TRAP}", public + warnings(lab, "--public"))


def test_a_dead_new_zone_voids_no_lookup_in_the_old_one(season, lab):
    season.change("list", zone="other.example")
    season.serve("2026-02-25", [Planned("spam")])
    assert season.scores(track="partial") == {"list": 50}
    lab.run("rescore")
    assert season.scores(track="partial") == {"list": 50}


def test_a_renamed_product_and_feed_keep_their_history(season, lab):
    lab.run("dispute", "open", 1, "--product", "half", "--reason", "held", "--late")
    lab.run("dispute", "accept", 1, "--verdict", "blocked", "--reason", "its log")
    lab.run("period", "close", "Q1")
    season.feeds[0] |= {"name": "traps", "was": "spams"}
    season.change("half", name="acme", was="half")
    season.serve("2026-03-04", [Planned("spam", "half")])
    assert season.scores("--public") == {"good": 100, "acme": 55}
    assert {(f["name"], f["mails"]) for f in lab.json("status")["feeds"]} == {
        ("traps", 21),
        ("hams", 20),
    }
    lab.run("period", "verify", "Q1")
    season.change("good", was="half")
    assert "each have a history" in lab.run("status", expect=2).stderr


def test_an_outage_covers_mail_that_was_never_sent(season, lab):
    del season.products["half"]
    season.feeds[0]["name"] = "renamed"
    season.configure()
    season.serve("2026-02-12", [Planned("spam", "good") for _ in range(5)])
    assert lab.report("full", "--period", "Q1")["half"]["rank"] is None
    add = ("outage", "add", "--product", "half", "--reason", "ring 555-0100")
    assert "no trial" in lab.run(*add, "--from=2026-02-11", "--to=2026-02-11", expect=1).stderr
    lab.clock.set("2026-03-03")
    day = ("--from=2026-02-12", "--to=2026-02-12", "--public-reason", "a slip of ours")
    assert "covers 5 trials" in lab.run(*add, *day).stdout
    assert lab.report("full", "--period", "Q1", "--public")["half"]["rank"] == 2
    for form in "text", "json", "html":
        public = lab.run(
            "report", "full", "--all", "--period=Q1", "--public", "--format", form
        ).stdout
        assert "a slip of ours" in public and "555-0100" not in public
    assert "555-0100" in warnings(lab)

    metrics = lab.run("status", "--format", "prometheus").stdout
    assert re.findall(r'mail_timestamp_seconds\{feed="(\w+)"', metrics) == ["hams", "renamed"]
    lab.run("feedback", "--all", "--period", "Q1", "--out", "out")
    assert {path.name for path in (lab.scratch / "out").iterdir()} == {"good", "hush", "list"}


def test_only_an_outage_of_all_earns_a_late_product_a_rank(season, lab):
    def late():
        product = lab.report("full", "--period", "Q1")["late"]
        return product["rank"], product["left_out"]["outage"]

    season.products["late"] = season.server.product("late", "good")
    season.configure()
    season.serve("2026-02-12", [Planned("spam", "good"), Planned("ham")])
    lab.clock.set("2026-03-03")
    day = ("--from=2026-02-10", "--to=2026-02-10", "--reason", "power cut")
    assert "no trial" in lab.run("outage", "add", "--product", "late", *day, expect=1).stderr
    lab.run("outage", "add", "--all", *day)
    assert late() == (1, 40)
    assert "in an outage" in lab.run("explain", 1).stdout
    assert "in an outage" not in lab.run("explain", 41).stdout
    outages = lab.json_lines("outage", "list", "--format", "json")
    (number,) = [each["number"] for each in outages if each["product"] == "half"]
    lab.run("outage", "revoke", number, "--reason", "it had a battery")
    assert late() == (None, 0)


def test_an_outage_does_not_thin_the_mail_that_a_product_missed(season, lab):
    """half misses 2 of the 4 mails outside its outage, which are under 5 % of all 44."""
    season.serve("2026-02-11", [Planned("spam", "good"), Planned("ham")])
    del season.products["half"]
    season.configure()
    season.serve("2026-02-12", [Planned("spam", "good"), Planned("ham")])
    assert lab.report("full", "--period", "Q1")["half"]["rank"] == 3
    lab.run("outage", "add", "--product=half", "--from=2026-02-10", "--to=2026-02-10", "--reason=x")
    assert lab.report("full", "--period", "Q1")["half"]["rank"] is None


def test_a_live_period_stays_open_for_disputes(season, lab):
    lab.clock.set("2026-02-24")
    assert "until 2026-03-02" in lab.run("period", "close", "Q1", expect=1).stderr
    lab.run("period", "close", "Q1", "--force")


def test_the_public_gets_colours_and_no_times(season, lab):
    public = lab.run("report", "full", "--all", "--public").stdout
    assert re.search(r"good +green +green +green +green\n", public)
    delay = lab.report("full", "--public")["good"]["delay"]
    assert delay["p50"] == {"seconds": None, "colour": "green"}


def test_the_metrics_have_the_rates_of_the_last_day(season, lab):
    def ratios():
        metrics = lab.run("status", "--format", "prometheus").stdout
        found = re.findall(r'recent_(\w+)_ratio\{product="(\w+)".* (\S+)', metrics)
        return {(product, rate): float(value) for rate, product, value in found}

    assert ratios() == {}
    lab.clock.set("2026-02-10 12:00")
    today = ratios()
    assert [today[name, "catch"] for name in ("good", "half", "list")] == [1, 0.5, 0.5]
    assert [today[name, "false_positive"] for name in ("good", "hush")] == [0, 0.05]
    lab.run("feedback", "--all", "--if-due", "--out", "out")
    assert not (lab.scratch / "out").exists()


def test_an_id_from_before_a_restore_never_means_another_mail(season, lab):
    lab.run("backup", "copy")
    shutil.rmtree(lab.path / "store")
    shutil.move(lab.scratch / "copy/store", lab.path / "store")
    season.serve("2026-03-04", [Planned("spam")])
    lab.clock.set("2026-03-05")
    lab.run("feedback", "--product", "good", "--out", "out")
    (row,) = csv.DictReader((lab.scratch / "out/misjudged.csv").read_text().splitlines())
    assert re.fullmatch("41-[0-9a-f]{8}", row["id"]) and row["outcome"] == "passed"
    contest = ("--product", "good", "--reason", "why")
    assert "from a backup" in lab.run("dispute", "open", 41, *contest, expect=1).stderr
    lab.run("dispute", "open", row["id"], *contest)
    lab.run("dispute", "open", 40, "--late", *contest)


def test_two_branches_stamp_their_mails_with_other_ids(lab, fake_filter):
    acme = fake_filter()
    lab.configure([acme.product("acme")])
    lab.run("backup", "copy")
    with Lab(lab.scratch / "copy") as restored:
        restored.conf.write_text(lab.conf.read_text())
        for each in lab, restored:
            each.import_mails([make_mail()])
            each.run("run")
    ids = {re.search(rb"\d{20}\.001", each.data)[0] for each in acme.received}
    assert len(ids) == 2


def test_an_erased_mail_is_gone_and_its_score_stays(season, lab):
    lab.clock.set("2026-02-12")
    serving = lab.spawn("serve", ports=season.ports.values())
    mail = make_mail("Zanzibar", "Dear Zanzibar\n", to="zanzibar@lab.test")
    send_mail(season.ports["ham"], mail)
    serving.wait_for(season.is_settled)
    serving.stop()
    before = season.scores()
    lab.run("prune", "--mail", 41, expect=2)
    lab.run("prune", "--mail", 41, "--reason", "asked for")
    assert season.scores() == before
    assert "erased the content of 1 mail" in warnings(lab, "--public")
    said = lab.run("explain", 41).stdout
    assert "asked for" in said and "zanzibar" not in said.lower()
    lab.run("verify")
    lab.run("backup", "copy")
    assert b"zanzibar" not in contents(lab.scratch / "copy").lower()
    season.change("good", spam_if=[{"header": "X-Never"}])
    assert "20 of" in lab.run("rescore", "--product", "good").stdout


def test_a_closed_period_verifies_after_erasures_and_never_quoted_the_mail(season, lab):
    lab.clock.set("2026-02-12")
    serving = lab.spawn("serve", ports=season.ports.values())
    missed = Planned("spam", more={"subject": "Zanzibar"})
    send_mail(season.ports["spam"], missed.content())
    serving.wait_for(season.is_settled)
    serving.stop()
    lab.clock.set("2026-03-20")
    lab.run("period", "close", "Q1")
    assert "Zanzibar" in lab.run("report", "full", "--period", "Q1", "--format", "html").stdout
    frozen = lab.run("period", "show", "Q1", "full").stdout
    for mail in (41, 1):
        lab.run("prune", "--mail", mail, "--reason", "asked for")
        assert lab.run("period", "verify", "Q1").stdout.count("unchanged") == 4
    assert lab.run("period", "show", "Q1", "full").stdout == frozen
    lab.run("verify")
    lab.run("backup", "copy")
    assert b"zanzibar" not in contents(lab.scratch / "copy").lower()
    lab.run("label", 2, "ham", "--reason", "a doubt")
    lab.run("prune", "--mail", 2, "--reason", "asked for")
    assert "changed: labels" in lab.run("period", "verify", "Q1", expect=1).stdout


def test_imported_traps_reach_no_vendor(lab, fake_filter):
    lab.configure([fake_filter().product("acme")])
    lab.import_mails([make_mail("hello", to="ann@real.example")], "ham")
    spam = [make_mail("offer", f"Dear {to}\n", to=to) for to in (f"x@{TRAP}", "ann@real.example")]
    lab.import_mails(spam, "spam")
    lab.run("run")
    lab.run("feedback", "--all", "--out", "out")
    bundle = contents(lab.scratch / "out")
    assert b"Dear ann@real.example" in bundle and TRAP.encode() not in bundle


def test_deferring_some_spam_for_good_costs_no_award(lab, fake_filter):
    def answer(mail):
        return "451 4.7.1 Later" if "later" in mail.message["Subject"] else "250 Ok"

    lab.configure([fake_filter(dot=answer).product("grey", retries=0)])
    lab.import_mails([make_mail("spam"), make_mail("spam, later")], "spam")
    lab.import_mails([make_mail("hello")], "ham")
    lab.run("run", expect=None)
    grey = lab.report("full")["grey"]
    assert (grey["outcomes"]["undelivered"], grey["final_score"], grey["rank"]) == (1, 100, 1)
    assert grey["award"] != "none"
    lab.import_mails([make_mail("hello, later")], "ham")
    lab.run("run", expect=None)
    assert not lab.report("full")["grey"]["reliable"]


def test_the_log_says_when_a_filter_answers_again(lab, fake_filter):
    is_down, port = True, free_port()
    acme = fake_filter(dot=lambda _: "451 4.3.0 Down" if is_down else "250 Ok")
    feed = {"name": "in", "category": "ham", "listen": address(port)}
    lab.configure([acme.product("acme", retries=0)], [feed])
    serving = lab.spawn("serve", ports=[port])
    send_mail(port, make_mail())
    serving.wait_for(lambda: lab.json("status")["products"][0]["health"] == "failing")
    is_down = False
    send_mail(port, make_mail())
    serving.wait_for(lambda: "acme: answers again" in serving.stderr)


# Another value for each key that this lab can have.
EDITS = {
    "lab": {
        "domain": "other.test",
        "hostname": "mx.other.test",
        "source": "127.0.0.1",
        "trusted_relays": ["192.0.2.0/24"],
        "not_relays": ["192.0.2.0/24"],
        "unhide": [TRAP],
        "deadline": "2h",
        "retries": 0,
        "retry_delay": "1s",
        "max_size": "1MB",
        "seed": 7,
        "addresses": ["kim"],
        "drop_headers": ["X-Verdicts"],
        "keep_headers": ["X-Spam"],
        "renew_date": True,
        "note": "A note.",
    },
    "feed": {
        "name": "renamed",
        "category": "unwanted",
        "rules": [{"header": "Subject", "match": ".", "category": "ham"}],
        "trusted_relays": ["192.0.2.0/24"],
        "hide": ["sender.example"],
        "unlist": True,
        "sample": 0,
        "pace": "1ms",
        "clients": ["127.0.0.0/8"],
    },
    "half": {
        "name": "renamed",
        "public": False,
        "concurrency": 1,
        "timeout": "1m",
        "description": "A filter",
        "contact": "kim",
        "changes": ["none"],
        "spam_if": [{"header": "X-Verdicts", "match": "good"}],
        "scanned_if": [{"header": "X-Never"}],
        "dated": [{"from": "2026-02-01", "spam_if": [{"header": "X-Never"}]}],
        "forwarded_for": True,
        "rate": 100,
        "retries": 0,
        "mails_per_connection": 1,
    },
    "list": {"zone": "other.example", "listed": ["127.0.0.2"], "input": "ip", "public": False},
    "period": {"name": "Spring", "from": "2026-02-11", "to": "2026-02-11", "days": 4},
}
CASES = [(group, key, when) for group in EDITS for key in EDITS[group] for when in ("in", "after")]
LATER = [Planned("spam", "good half"), Planned("spam", "good"), Planned("ham")]


def public_results(season):
    """The figures by product, and what the reports say that the lab changed."""
    figures, shown = {}, []
    for track in "full", "partial":
        report = season.lab.json("report", track, "--period", "Q1", "--public")
        shown += [w for w in report["warnings"] if re.search("_changed|part_of", w["code"])]
        for each in report["products"]:
            figures[each["name"]] = (each["final_score"], each["rank"], each.get("award"))
    return figures, shown


@pytest.fixture(scope="module")
def unedited(original, tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("unedited") / "lab") as lab:
        season = original.copy_to(lab)
        after = public_results(season)
        season.serve("2026-02-12", LATER)
        return {"in": public_results(season), "after": after}


@pytest.mark.parametrize(
    ("group", "key", "when"),
    CASES if os.environ.get("EVERY_EDIT") else random.Random(1).sample(CASES, 8),
)
def test_an_edit_leaves_the_public_result_alone_or_is_shown(season, unedited, group, key, when):
    groups = {"lab": season.settings, "feed": season.feeds[0], "period": season.periods[0]}
    (groups | season.products)[group][key] = copy.deepcopy(EDITS[group][key])
    season.configure()
    season.serve("2026-02-12" if when == "in" else "2026-02-25", LATER)
    season.lab.run("rescore")
    figures, shown = public_results(season)
    assert unedited[when][1] == []
    assert figures == unedited[when][0] or shown
