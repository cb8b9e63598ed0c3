"""hits beside the logs of SpamAssassin and rspamd, and the advice of tune put to both."""

import random
from collections import Counter

import pytest

from advised import import_distinct, prose
from harness import wait_until
from labkit.rspamd import Rspamd
from labkit.rule_log import rspamd_rules, spamd_rules
from labkit.spamd import Spamd
from labkit.spampd import Spampd

# Scores lie close together, so that many fall within the filter's rounding of any threshold.
POINTS = {"BASE": 2, "BAD": 4, "P1": 0.013, "P2": 0.029, "P3": 0.047, "P4": 0.09, "P5": 0.16}
SPAMASSASSIN = "".join(
    f"header LAB_{word} Subject =~ /\\b{word}\\b/\nscore LAB_{word} {points}\n"
    for word, points in POINTS.items()
)
EXACT_POINTS = (
    "add_header all Status _YESNO_, score=_SCORE_ required=_REQD_ tests=_TESTSSCORES(,)_\n"
)
EXACT_REPORT = "report tests=_TESTSSCORES(,)_\n"
RSPAMD = "".join(
    f'LAB_{word} {{ re = "Subject=/{word}/H"; score = {points}; }}\n'
    for word, points in POINTS.items()
)
# Without a resolver, the rules of hfilter come and go.
STEADY = {"regexp": RSPAMD, "hfilter": "enabled = false;"}


def import_mail(lab, count):
    dice = random.Random(3)
    for category, chances in (("spam", {"BASE": 1, "P5": 0.8}), ("ham", {"BASE": 0.6, "BAD": 0.1})):
        chances = dict.fromkeys(("P1", "P2", "P3", "P4"), 0.5) | chances
        subjects = [[w for w, p in chances.items() if dice.random() < p] for _ in range(count)]
        mails = [{"subject": " ".join([prose(dice)[:13], *words])} for words in subjects]
        for mail in mails[::3] if category == "ham" else []:
            mail["headers"] = {"List-Id": "<a.example>", "Precedence": "list"}
        import_distinct(lab, category, mails)


def hits(lab, product):
    lines = lab.json_lines("hits", "--product", product, "--format", "json")
    return {line["rule"]: line for line in lines}


def totals(found):
    return Counter({rule: line["spam"] + line["ham"] for rule, line in found.items()})


def foretold(advice):
    (row,) = (row for row in advice["thresholds"] if row["threshold"] == advice["threshold"])
    return row["caught"], row["false_positives"]


def blocked(lab, product):
    categories = lab.report("full")[product]["categories"]
    return categories["spam"]["blocked"], categories["ham"]["blocked"]


def test_spamassassin_logs_the_same_hits_and_does_as_tune_foretold(lab, start):
    spamd = start(Spamd(rules=SPAMASSASSIN + EXACT_REPORT))
    lab.configure([{"name": "sa", "type": "spamd", "server": spamd.address}])
    import_mail(lab, 44)
    lab.run("run")

    found = hits(lab, "sa")
    # The lab's probes with GTUBE are scans too.
    wait_until(lambda: spamd.log().count("spamd: result:") - spamd.log().count(" - GTUBE") == 88)
    assert totals(found) == spamd_rules(spamd.log()) and found["LAB_BAD"]["points"] == 4

    assert found["LAB_P1"]["points"] == 0.013

    advice = lab.json(
        "tune", "--score", "LAB_BAD=0.017", "--max-fp", "0", "--out", lab.path / "tuned"
    )
    lines = (lab.path / "tuned/tuned.cf").read_text()
    assert lines.splitlines() == advice["settings"]
    assert lines.endswith(f"required_score {advice['threshold']}\n")
    tuned = start(Spampd(lab.backend_port, rules=SPAMASSASSIN + EXACT_POINTS + lines))
    lab.configure(
        [{"name": "sa", "preset": "spamassassin", "server": tuned.address, "concurrency": 2}]
    )
    lab.run("run", "--name", "tuned")

    assert blocked(lab, "sa") == foretold(advice)
    by_header = hits(lab, "sa")
    assert by_header["LAB_P1"]["points"] == 0.013
    assert all(totals(by_header)[f"LAB_{word}"] == totals(found)[f"LAB_{word}"] for word in POINTS)


def test_rspamd_logs_the_same_hits_and_does_as_tune_foretold(lab, start):
    rspamd = start(Rspamd(**STEADY))
    # The advice comes from fresh mail, and must hold for the same mail with its old dates.
    lab.configure([{"name": "rs", "type": "rspamd", "server": rspamd.scanner}], renew_date=True)
    import_mail(lab, 44)
    lab.run("run")

    found = hits(lab, "rs")
    wait_until(lambda: rspamd.log().count("rspamd_task_write_log") == 88)
    assert totals(found) == rspamd_rules(rspamd.log()) and found["LAB_P1"]["points"] == 0.013

    # MAILLIST scores a part of its weight. The threshold falls below that of greylisting.
    changes = ["--without", "LAB_BAD", "--score", "MAILLIST=-2", "--max-fp", "0"]
    advice = lab.json("tune", *changes, "--out", lab.path / "tuned")
    before = blocked(lab, "rs")
    files = {path.stem: path.read_text() for path in (lab.path / "tuned").iterdir()}
    assert files["groups"].count("priority = 10") == 2 and "greylist" in files["actions"]
    tuned = start(Rspamd(**STEADY, **files))
    lab.configure([{"name": "rs", "type": "rspamd", "server": tuned.scanner}])
    lab.run("run", "--name", "tuned")

    assert blocked(lab, "rs") == foretold(advice) != before
    assert -2 < hits(lab, "rs")["MAILLIST"]["points"] < 0


@pytest.fixture(scope="module")
def filters():
    with Rspamd(**STEADY) as rspamd, Spamd(rules=SPAMASSASSIN + "report_safe 0") as spamd:
        yield rspamd, spamd


def test_each_transport_gives_rules_with_no_setting(lab, filters):
    rspamd, spamd = filters
    marked = {"spam_if": [{"header": "X-Spam", "match": "^yes"}]}
    by_json = {"score_from": "/score", "threshold": 6}
    rspamc = ["rspamc", f"--connect={rspamd.scanner}"]
    products = {
        "milter": {"type": "milter", "server": rspamd.address, **marked},
        "http": {
            "type": "http",
            "input": "mail",
            "url": f"http://{rspamd.scanner}/checkv2",
            **by_json,
        },
        "json": {"type": "command", "command": [*rspamc, "--json"], **by_json},
        "lines": {"type": "command", "command": rspamc, "spam_if": {"match": "Spam: true"}},
        "mail": {"type": "command", "command": spamd.spamc, **marked},
        "table": {"type": "command", "command": [*spamd.spamc, "-R"], "spam_if": {"match": "^9"}},
    }
    told = {
        "pointer": products["json"] | {"rules_from": {"pointer": "/symbols"}},
        "scored": products["lines"] | {"score_from": {"match": r"Score: (\S+)"}},
        "match": products["lines"] | {"rules_from": {"match": r"Symbol: (\w+ \S+)"}},
    }
    lab.configure([{"name": name} | own for name, own in (products | told).items()])
    import_distinct(lab, "spam", [{"subject": "BASE and BAD", "headers": {"Symbol": "FORGED (1)"}}])
    lab.run("run")

    for name in products | told:
        found = hits(lab, name)
        assert (found["LAB_BASE"]["points"], found["LAB_BAD"]["spam"]) == (2, 1), name
        assert "FORGED" not in found
    refusal = lab.run("tune", "--product", "scored", "--score", "LAB_BAD=1", expect=1).stderr
    assert "follow from its weight" in refusal
