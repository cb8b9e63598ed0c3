"""combine on lists served by rbldnsd, and its advice put to Postfix's postscreen."""

import random

import jsonschema
import pytest

from advised import import_distinct, later_half, percent
from harness import FakeFilter, Lab
from labkit.postscreen import AddressLists, Postscreen
from planned import SCHEMA

# The chance of a listing for spam and for ham, and its code.
LISTS = {
    "sure": (0.35, 0, "127.0.0.2"),
    "loose1": (0.8, 0.15, "127.0.0.3"),
    "loose2": (0.8, 0.15, "127.0.1.7"),
    "noise": (0.3, 0.3, "127.0.0.2"),
    "friends": (0, 0.3, "127.0.5.1"),
}
DICE = random.Random(17)
SPAM, HAM = (
    [
        (
            f"{first}.{n // 200}.{n % 200 + 1}",
            {k for k, v in LISTS.items() if DICE.random() < v[side]},
        )
        for n in range(400)
    ]
    for side, first in enumerate(("198.51", "203.0"))
)
REFUSED = next(ip for ip, names in later_half(HAM) if not names)
POLICY = [ip for ip, names in HAM if "sure" not in names and ip != REFUSED][::4]


def blocks(names, threshold, **weights):
    return sum(weights.get(name, 0) for name in names) >= threshold


@pytest.fixture(scope="module")
def lists():
    zones = {
        name: [f"{ip} :{code}:Listed" for ip, names in SPAM + HAM if name in names]
        for name, (_, _, code) in LISTS.items()
    }
    zones["sure"] += [f"{ip} :127.0.0.10:Policy" for ip in POLICY]
    for name in ("sure", "loose1", "loose2"):
        zones[name].append(f"{REFUSED} :127.255.255.254:Refused")
    with AddressLists(zones) as server:
        yield server


@pytest.fixture(scope="module")
def lab(tmp_path_factory, lists):
    own = {
        "sure": {
            "listed": ["127.0.0.2"],
            "sublists": [{"name": "dynamic range", "listed": ["127.0.0.10-127.0.0.11"]}],
        },
        "friends": {"allowlist": True},
    }
    products = [lists.product(n, "ip", zone=f"{n}.bl.test", **own.get(n, {})) for n in LISTS]
    with Lab(tmp_path_factory.mktemp("combine") / "lab") as lab, FakeFilter(lab.backend_port) as it:
        lab.configure([*products, it.product("filter")])
        for category, mails in (("spam", SPAM), ("ham", HAM)):
            import_distinct(lab, category, [{"ip": ip} for ip, _ in mails])
        lab.run("run")
        yield lab


def test_a_vote_is_scored_as_a_product(lab):
    weights = {"sure": 2, "loose1": 1, "loose2": 1, "friends": -1}

    vote = lab.json("combine", "sure*2 loose1 loose2 friends*-1", "--threshold", "2")

    jsonschema.validate(vote, {"$defs": SCHEMA["$defs"], "$ref": "#/$defs/product"})
    assert (vote["weights"], vote["threshold"], vote["trials"]) == (weights, 2, 800)
    assert vote["catch_rate"] == pytest.approx(percent(blocks(n, 2, **weights) for _, n in SPAM))
    assert vote["fp_rate"] == pytest.approx(percent(blocks(n, 2, **weights) for _, n in HAM))
    typed_loosely = ("Sure * 2,", "loose1", "+", "LOOSE2*1", "friends*-1", "--threshold=2")
    assert lab.json("combine", *typed_loosely) == vote


@pytest.mark.parametrize(("track", "name"), [("partial", "loose1"), ("full", "filter")])
def test_a_vote_of_one_is_that_product(lab, track, name):
    alone, reported = lab.json("combine", name), lab.report(track)[name]

    for field in ("categories", "intervals", "final_score", "feeds", "misjudged", "flagged"):
        assert alone[field] == reported[field]


def test_a_sub_list_votes_by_its_own_codes(lab):
    vote = lab.json("combine", "sure:dynamic_range")

    assert vote["categories"]["ham"]["blocked"] == len(POLICY)
    assert vote["settings"][0] == "postscreen_dnsbl_sites = sure.bl.test=127.0.0.[10..11]*1"


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("sure filter", "never combined"),
        ("--fit filter sure", "never combined"),
        ("sure --track full", "never combined"),
        ("shure", 'did you mean "sure"'),
        ("sure:static", "dynamic range"),
        ("noise:x", "no sub-lists"),
        ("sure*1.5", "whole number"),
        ("*2", "needs a product"),
        ("sure sure", "named twice"),
        ("sure friends", "must be negative"),
        ("sure --threshold 0", "from 1"),
        ("", "--fit"),
    ],
)
def test_a_bad_vote_is_refused(lab, args, said):
    assert said in lab.run("combine", *args.split(), expect=2).stderr


def test_a_fit_says_when_it_has_nothing_to_offer(lab):
    useless, few = lab.json("combine", "--fit", "noise"), lab.json("combine", "--fit", "--feed=ham")

    assert "no real gain" in useless["finding"] and "too little mail" in few["finding"]
    for fit in (useless, few):
        assert (fit["gain"], fit["settings"]) == (False, [])
    assert (few["catch_rate"], few["fp_rate"], few["weights"]) == (None, None, {})


def test_a_rival_that_was_lucky_on_later_mail_is_not_advised(tmp_path, start):
    """fickle catches more than steady, and all its false positives are on the earlier mail."""
    spam, ham = ([f"{net}.{n}.1" for n in range(120)] for net in ("198.51", "203.0"))
    zones = {"steady": spam[::2], "fickle": spam + ham[:40]}
    server = start(AddressLists(zones))
    lab = start(Lab(tmp_path / "lab"))
    lab.configure([server.product(name, "ip", zone=f"{name}.bl.test") for name in zones])
    for category, addresses in ("spam", spam), ("ham", ham):
        import_distinct(lab, category, [{"ip": ip} for ip in addresses])
    lab.run("run")
    fit = lab.json("combine", "--fit")
    assert (fit["rival"], fit["gain"]) == ("fickle", False)
    assert "on all the mail, steady alone is better" in fit["finding"]


def test_the_report_weighs_false_positives_in_the_gain_from_each_list(lab):
    gains = lab.json("report", "partial")["groups"]["ip"]["gains"]

    assert [gains[0]["product"], gains[-1]["product"]] == ["sure", "noise"]
    assert (
        gains[-1]["final_score"] == lab.json("combine", "sure loose1 loose2 noise")["final_score"]
    )


def test_postscreen_gives_the_verdicts_that_a_fit_foretold(lab, lists, start):
    fit = lab.json("combine", "--fit")
    lines = lab.run("combine", "--fit").stdout.splitlines()[-2:]
    postscreen = start(Postscreen(lists, "\n".join(line.strip() for line in lines)))

    assert fit["gain"] and fit["weights"]["noise"] == 0 and fit["weights"]["loose2"] > 0
    assert fit["final_score"] > fit["before"]["final_score"] and fit["rival"] == "sure"
    for mails, rate in ((SPAM, "catch_rate"), (HAM, "fp_rate")):
        verdicts = [postscreen.blocks(ip) for ip, _ in later_half(mails)]
        assert verdicts == [
            blocks(n, fit["threshold"], **fit["weights"]) for _, n in later_half(mails)
        ]
        assert fit[rate] == pytest.approx(percent(verdicts))


def test_postscreen_counts_sub_lists_and_allowlists_as_the_lab_does(lab, lists, start):
    vote = lab.json("combine", "sure*2 sure:dynamic_range loose1 friends*-1", "--threshold=2")
    postscreen = start(Postscreen(lists, "\n".join(vote["settings"])))

    blocked = [n for n, (ip, _) in enumerate(HAM, len(SPAM) + 1) if postscreen.blocks(ip)]

    assert blocked == vote["misjudged"]["legitimate"]["ids"] != []


def test_a_report_opens_with_who_leads_and_what_each_would_cost(lab):
    report = lab.json("report", "partial")
    finding = report["groups"]["ip"]["finding"]
    missed = round(100 * percent("sure" not in names for _, names in SPAM))

    assert finding.startswith("sure leads, by a trade: it really blocks less legitimate mail but")
    # No false positive in 400 mails allows up to 0.918 % of them.
    assert f"sure would lose 0 legitimate (0 to 92) and miss {missed:,} spam (" in finding
    assert finding in " ".join(lab.run("report", "partial").stdout.split())[:1000]


def test_postscreen_rejects_without_naming_the_key(tmp_path, start):
    key, (ip, _) = "abcdefghijklmnopqrstuvwxyz", SPAM[0]
    lists = start(AddressLists({f"{key}.paid": [ip]}))
    with Lab(tmp_path / "keyed") as keyed:
        keyed.configure([lists.product("paid", "ip", zone=f"{key}.paid.bl.test")])
        import_distinct(keyed, "spam", [{"ip": ip}])
        keyed.run("run")
        lines = "\n".join(keyed.json("combine", "paid")["settings"])
    greeting = start(Postscreen(lists, lines.replace("{key}", key))).greeting(ip).decode()
    assert greeting.startswith("521") and greeting.endswith("blocked using paid.bl.test\r\n")
    assert key not in lines + greeting
