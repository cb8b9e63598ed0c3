"""What is set, run or decided later moves no official result, unless it is aimed at it."""

import csv
import gzip
import json
import random
import re
import shutil
from contextlib import ExitStack

import pytest

from closed_fixture import frozen
from harness import SOURCE, add_header, address, free_port, libconfig, make_mail
from planned import Planned, PlannedFilter, follow_plan, planned_list
from season import Season

EARNED = {"good": 100, "hush": 75, "half": 50}
WRONG_RULE = [{"header": "X-Never"}]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with ExitStack() as stack:
        yield Season(stack.enter_context, tmp_path_factory.mktemp("season") / "lab")


@pytest.fixture
def season(original, lab):
    return original.copy_to(lab)


def frozen_scores(lab, *args):
    report = lab.json("period", "show", "Q1", "full", *args)
    return {product["name"]: product["final_score"] for product in report["products"]}


def test_a_side_run_is_never_taken_for_the_official_one(season, lab, start):
    better = PlannedFilter(
        season.server.backend_port,
        change=lambda mail: follow_plan(mail).replace(b"Verdicts:  good", b"Verdicts: half"),
    )
    season.change("half", server=start(better).address)
    lab.run("run", "--name", "retest", "--product", "half")
    assert season.scores("--run", "retest") == {"half": 100}

    assert lab.json("status")["run"] == "live"
    assert "10 misjudged" in lab.run("feedback", "--product=half", "--period=Q1", "--out=o").stdout
    assert "until 2026-03-10" in lab.run("period", "close", "Q1", expect=1).stderr
    assert "run live" in lab.run("period", "close", "Q1", "--force").stdout
    assert frozen_scores(lab) == season.scores() == EARNED


@pytest.mark.parametrize("closes_first", [False, True])
def test_a_period_keeps_the_roster_that_stood_while_it_ran(season, lab, closes_first):
    if closes_first:
        lab.run("period", "close", "Q1")
    del season.products["half"]
    season.products["good"]["public"] = False
    season.change("hush", public=True)
    season.serve("2026-03-02", [Planned("ham")])
    assert season.scores("--public") == {"good": 100, "half": 50}
    if not closes_first:
        lab.run("period", "close", "Q1")
    assert frozen_scores(lab, "--public") == {"good": 100, "half": 50}
    lab.run("period", "verify", "Q1")


def test_a_mended_rule_applies_before_any_figure_is_shown(season, lab):
    season.change("half", spam_if=season.products["good"]["spam_if"])
    season.change("list", listed=["127.0.0.3"], ignored=["127.0.0.2"])
    said = lab.run("rescore", "--dry-run").stdout
    assert "half: 10 of 40 outcomes would change" in said
    assert "list: 10 of 40 outcomes would change" in said
    assert lab.run("rescore", "--dry-run").stdout == said

    lab.run("period", "close", "Q1")
    assert frozen_scores(lab)["half"] == 100
    assert lab.json("period", "show", "Q1", "partial")["products"][0]["catch_rate"] == 0


def test_a_closed_period_keeps_its_rules_until_it_is_closed_again(season, lab):
    lab.run("period", "close", "Q1")
    season.change("good", spam_if=WRONG_RULE)
    assert "closed period" in lab.run("rescore").stderr
    assert season.scores() == EARNED
    lab.run("period", "verify", "Q1")
    lab.run("period", "close", "Q1", "--again", "--reason", "the rule was wrong")
    assert frozen_scores(lab) == season.scores() == EARNED | {"good": 0}


def test_a_rule_holds_from_a_date(season, lab):
    renamed = [{"header": "X-Verdicts", "match": "renamed"}]
    season.change("good", dated=[{"from": "2026-02-15", "spam_if": renamed}])
    season.serve("2026-02-16", [Planned("spam", "renamed"), Planned("ham", "good")])
    assert season.scores()["good"] == 100


@pytest.mark.parametrize(
    ("end", "cause"), [("2026-02-20", "overlaps"), ("2026-02-10", "leaves a gap after")]
)
def test_dated_rules_that_do_not_meet_are_named_with_both_lines(lab, end, cause):
    lab.conf.write_text(
        f'''products = ( {{ name = "a"; type = "smtp"; server = "{lab.backend}"; dated = (
        {{ to = "{end}"; spam_if = ( {{ header = "X-Old"; }} ); }},
        {{ from = "2026-02-15"; spam_if = ( {{ header = "X-New"; }} ); }} ); }} );'''
    )
    assert re.search(rf"conf:3: .*{cause} the one at \S*conf:2", lab.run("status", expect=2).stderr)


def test_one_guard_speaks_for_every_decision(season, lab):
    lab.run("period", "close", "Q1")
    day = ("--from", "2026-02-10", "--to", "2026-02-10")
    for words in (
        ("label", 1, "ham"),
        ("exclude", 2),
        ("exclude", "--feed", "hams"),
        ("outage", "add", "--all", *day),
        ("outage", "revoke", 1),
        ("withdraw", "half", "--technical", "--from", "2026-02-10"),
        ("withdraw", "half", "--undo"),
    ):
        assert 'closed period "Q1"' in lab.run(*words, "--reason", "why").stderr, words


def test_a_feeds_new_default_relabels_nothing_in_a_closed_period(season, lab):
    lab.run("period", "close", "Q1")
    season.feeds[1]["category"] = "newsletter"
    season.configure()
    lab.run("rescore")
    lab.run("period", "verify", "Q1")


def test_a_later_outage_is_no_part_of_a_replayed_periods_seal(lab, fake_filter):
    lab.configure([fake_filter().product("acme")])
    periods = {"periods": [{"name": "Q1", "from": "2026-02-20"}]}
    lab.conf.write_text(lab.conf.read_text() + libconfig(periods))
    lab.clock.set("2026-03-10")
    lab.import_mails([make_mail()])
    lab.run("run")
    lab.run("period", "close", "Q1")
    lab.clock.set("2026-09-01 12:00")
    day = ("--from", "2026-09-01", "--to", "2026-09-01")
    assert lab.run("outage", "add", "--product", "acme", *day, "--reason", "why").stderr == ""
    lab.run("period", "verify", "Q1")


def test_a_latecomer_gets_no_rank_and_no_award_in_any_format(season, lab):
    season.products["late"] = season.server.product("late", "good")
    season.configure()
    season.serve("2026-02-22", [Planned("spam", "good"), Planned("ham")])
    report = lab.report("full", "--period", "Q1")
    assert [report[name]["rank"] for name in ("good", "late")] == [1, None]
    assert (report["late"]["final_score"], report["late"]["award"]) == (100, "none")
    sheet = lab.run("report", "full", "--period", "Q1", "--format", "csv").stdout
    rows = [row for row in csv.DictReader(sheet[1:].splitlines()) if row["product"] == "late"]
    assert rows and all(row["rank"] == "" and row["award"] in ("", "none") for row in rows)


def test_an_accepted_outage_costs_no_rank(season, lab):
    season.serve("2026-02-12", [Planned("spam", "half") for _ in range(5)])
    day = ("--from", "2026-02-12", "--to", "2026-02-12")
    lab.run("outage", "add", "--product", "good", *day, "--reason", "a cut cable")
    good = lab.report("full", "--period", "Q1")["good"]
    assert (good["rank"], good["left_out"]["outage"], good["final_score"]) == (1, 5, 100)


def test_prune_spares_a_period_that_is_not_closed(season, lab):
    said = lab.run("prune", "--older-than", "7d").stdout
    assert "Pruned 0 mails" in said and "Spared 40 in an official period" in said


def test_a_bundle_says_what_was_pruned(season, lab):
    season.serve("2026-03-02", [Planned("spam")])
    lab.clock.set("2026-03-05")
    assert "Pruned 1 mail" in lab.run("prune", "--older-than", "1d").stdout
    lab.run("feedback", "--product", "good", "--out", "out")
    assert sorted(path.suffix for path in (lab.scratch / "out/spam").iterdir())[0] == ".header"
    assert not list(lab.scratch.glob("out/*/*.eml"))
    assert "1 of these mails were pruned" in (lab.scratch / "out/README.txt").read_text()


def test_a_period_does_not_close_while_its_mail_waits_for_its_turn(season, lab):
    season.feeds[1]["pace"] = "1h"
    season.configure()
    season.serve("2026-02-22", [Planned("ham") for _ in range(3)], until=lambda: True)
    lab.clock.set("2026-03-03")
    assert "held back by its feed's pace" in lab.run("period", "close", "Q1", expect=1).stderr


def test_a_sub_category_is_added_to_the_label_that_stands(season, lab):
    lab.run("label", 1, "phishing")
    lab.run("label", 1, 21, "malware")
    report = lab.json("report", "full")
    assert report["left_out"]["malware_in_ham"] == 1
    assert [report["mail"]["categories"][c] for c in ("spam", "phishing", "malware")] == [20, 1, 1]


def test_misjudged_means_the_same_in_every_command(season, lab):
    lab.run("dispute", "open", 1, "--product", "half", "--reason", "we held it", "--late")
    lab.run("dispute", "accept", 1, "--verdict", "blocked", "--reason", "its log shows it")
    missed = lab.report("full")["half"]["misjudged"]["spam"]["ids"]
    listed = lab.trials("--product", "half", "--product", "HALF", "--misjudged")
    assert [trial["id"] for trial in listed] == missed == list(range(3, 21, 2))
    assert "9 misjudged" in lab.run("feedback", "--product=half", "--period=Q1", "--out=o").stdout


def test_feedback_for_all_begins_where_each_vendors_last_one_ended(season, lab):
    lab.run("feedback", "--product", "half", "--period", "Q1", "--out", "early")
    season.serve("2026-03-02", [Planned("spam")])
    lab.clock.set("2026-03-03")
    said = lab.run("feedback", "--all", "--out", "week").stdout
    counts = dict(re.findall(r"(\w+): (\d+) misjudged", said))
    assert counts == {"good": "1", "half": "1", "hush": "2", "list": "11"}
    assert sorted(path.name for path in (lab.scratch / "week").iterdir()) == sorted(counts)
    assert "misjudged" not in lab.run("feedback", "--all", "--out", "again").stdout


def test_a_list_gets_what_it_was_asked_of_legitimate_mail(season, lab):
    season.serve("2026-03-02", [Planned("ham", "half", more={"subject": "Our wedding"})])

    def bundle(folder, *more):
        lab.run("feedback", "--product", "list", "--out", folder, *more)
        return b"".join(path.read_bytes() for path in lab.scratch.glob(f"{folder}/**/*.*"))

    usual = bundle("usual")
    assert b"half.example" in usual and not re.search(b"wedding|bob@|alice@", usual)
    assert b"wedding" in bundle("more", "--with-ham")


def test_a_report_takes_a_feed(season):
    report = season.lab.json("report", "full", "--feed", "hams")
    assert (report["feed"], report["mail"]["scored"]) == ("hams", 20)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({"dot": "550 License expired"}, "rejected"),
        ({"change": lambda mail: None}, "vanished"),
        ({"change": lambda mail: mail.data}, "unscanned"),
    ],
)
def test_status_calls_a_product_failing_that_takes_all_and_scans_nothing(
    lab, fake_filter, script, cause
):
    marks = {"scanned_if": [{"header": "X-Scanned"}], "deadline": "300ms"}
    sound = fake_filter(change=lambda mail: add_header(mail.data, "X-Scanned: yes"))
    scanned = marks | {"deadline": "1m"}
    broken = fake_filter(**script).product("broken", **marks if cause == "vanished" else scanned)
    lab.configure([broken, sound.product("sound", **scanned)])
    lab.import_mails([make_mail() for _ in range(4)])
    lab.run("run")
    assert re.search(f"came back scanned: {cause}", lab.run("status").stdout)
    metrics = lab.run("status", "--format", "prometheus").stdout
    assert re.findall(r'product_failing\{.*?"(broken|sound)".*\} (\d)', metrics) == [
        ("broken", "1"),
        ("sound", "0"),
    ]


def later_acts(season, chance):
    """None of these is aimed at Q1."""
    lab = season.lab
    day = f"2026-03-{chance.randint(2, 28):02}"
    name = chance.choice(["good", "half", "hush"])
    signed = ("--reason", "why")

    def replace(attribute, value):
        setattr(season, attribute, value)
        season.configure()

    def change(**settings):
        season.products[name] = season.server.product(name, **settings)
        season.configure()

    def may_be_refused(*words):
        assert "closed period" not in lab.run(*words, *signed, expect=None).stderr

    return [
        lambda: change(public=name == "hush"),
        lambda: change(spam_if=WRONG_RULE),
        lambda: change(dated=[{"to": "2026-02-12", "spam_if": WRONG_RULE}]),
        lambda: change(hosted=True, tls="none", description="moved"),
        lambda: season.change("list", listed=["127.0.0.3"], ignored=["127.0.0.2"]),
        lambda: replace("products", {k: v for k, v in season.products.items() if k != name}),
        lambda: replace("products", season.products | {"new": season.server.product("new")}),
        lambda: replace("feeds", [feed | {"category": "unwanted"} for feed in season.feeds]),
        lambda: replace("periods", [{"name": "Q1", "from": "2026-02-11"}]),
        lambda: replace("settings", season.settings | {"domain": "sender.example", "seed": 7}),
        lambda: season.serve(day, [Planned("spam", "good"), Planned("ham", "half")]),
        lambda: lab.import_mails([mail.content() for mail in (Planned("ham"),)], "spam", "spams"),
        lambda: lab.run("run", "--name", f"side{chance.random()}", "--limit", 2),
        lambda: lab.run("rescore", "--run", "live"),
        lambda: lab.run("label", "--vote", "--run", "live", expect=None),
        lambda: lab.run("prune", "--before", day),
        lambda: may_be_refused("outage", "add", "--all", "--from", day, "--to", day),
        lambda: may_be_refused("withdraw", name),
    ]


@pytest.mark.parametrize(("seed", "rules"), [(1, "2.0"), (2, "2010"), (3, "2.0")])
def test_a_closed_period_stays_put_whatever_is_done_later(season, lab, seed, rules):
    def figures():
        args = ("--period", "Q1", "--public", "--rules", rules, "--format", "csv")
        return [lab.run("report", track, *args).stdout for track in ("full", "partial")]

    chance = random.Random(seed)
    lab.run("period", "close", "Q1", "--rules", rules)
    published = figures()
    order = list(range(len(later_acts(season, chance))))
    chance.shuffle(order)
    for act in order:
        later_acts(season, chance)[act]()
        assert figures() == published, f"act {act}"
    lab.run("period", "verify", "Q1")

    lab.run("label", 1, "ham")
    assert figures() != published


def test_a_period_closed_by_the_first_release_shows_and_verifies(lab):
    fixture = SOURCE / "tests/fixtures/closed-by-1.0.0"
    shutil.copyfile(fixture / "spamlab.conf", lab.conf)
    (lab.path / "store").mkdir()
    store = gzip.decompress((fixture / "data.mdb.gz").read_bytes())
    (lab.path / "store/data.mdb").write_bytes(store)
    expected = json.loads((fixture / "expected.json").read_text())

    then = lab.conf.read_text()
    later = then.replace('"hush";', '"hush"; public = true;').replace("X-Spam", "X-Other")
    for settings in then, later:
        lab.conf.write_text(settings)
        lab.run("rescore")
        assert frozen(lab) == expected
        assert lab.run("period", "verify", "Q1").stdout.count("unchanged") == 4
        report = lab.report("full", "--period", "Q1", "--public")
        scores = {name: each["final_score"] for name, each in report.items()}
        assert scores == frozen_scores(lab, "--public")


def test_a_list_that_answered_nothing_has_no_rate(lab):
    dead = {"name": "dead", "type": "dns", "input": "ip", "zone": "bl.test", "timeout": "100ms"}
    lab.configure(
        [
            dead
            | {
                "resolvers": [address(free_port())],
                "retries": 0,
                "test_listed": False,
                "test_clear": False,
            }
        ]
    )
    for category in "ham", "spam":
        lab.import_mails([make_mail()], category)
    lab.run("run")
    product = lab.report("partial")["dead"]
    assert [product[key] for key in ("catch_rate", "fp_rate", "final_score")] == [None] * 3
    text = lab.run("report", "partial", "--all").stdout
    assert "n/a" in text and not re.search(r"\b0\.000 %", text)


def test_an_allowlist_errs_only_by_vouching_for_spam(season, lab):
    season.products["friends"] = planned_list(season.lists, "friends", 2, allowlist=True)
    season.configure()
    plan = [Planned("spam"), Planned("ham", "half"), Planned("ham"), Planned("spam", "half")]
    season.serve("2026-03-02", plan)
    assert [trial["id"] for trial in lab.trials("--product", "friends", "--misjudged")] == [44]
    assert lab.report("partial")["friends"]["final_score"] is None


def test_mail_imported_beside_serve_is_counted_as_untested(season, lab):
    hop = {"Received": "from a.example ([198.51.100.9]) by mx.example; 9 Feb 2026 10:00:00 +0000"}
    lab.import_mails([make_mail(f"late {n}", headers=hop) for n in range(3)], "spam", "extra")

    report = lab.json("report", "full", "--period", "Q1")

    assert report["left_out"]["untested"] == 3
    assert "test imported mail with spamlab run" in json.dumps(report["warnings"])
    lab.run("period", "close", "Q1")
    lab.run("period", "verify", "Q1")
    assert frozen_scores(lab) == EARNED
