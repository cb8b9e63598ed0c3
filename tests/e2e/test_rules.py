"""hits, tune and what else shows rules, on a filter whose every point is planned."""

import csv
import io
import re

import pytest

from advised import import_distinct, later_half, percent
from harness import FakeFilter, Lab, add_header
from planned import checked_report

POINTS = {"PILLS": 6, "LOUD": 3, "TWIN": 0.5, "HTML": 1, "NO_RDNS": 4.5, "FRIEND": -4}
SPAM = ["PILLS", "PILLS LOUD TWIN", "LOUD TWIN", "LOUD TWIN HTML", "PILLS FRIEND"] * 20
SPAM[2] += " VIRUS"  # which earns no points
HAM = (["", "HTML", "FRIEND", "HTML FRIEND"] * 2 + ["NO_RDNS HTML", "PILLS FRIEND"]) * 10


def score_of(plan, **changes):
    return sum((POINTS | changes).get(rule, 0) for rule in plan.split())


class Scorer(FakeFilter):
    def __init__(self, backend_port):
        super().__init__(backend_port, change=self.mark, early=True)
        self.points = dict(POINTS)

    def mark(self, delivery):
        plan = re.search(rb"^Comments:(.*)\r", delivery.data, re.MULTILINE)[1].decode().split()
        rules = {rule: self.points[rule] for rule in plan if rule in self.points}
        score = sum(rules.values())
        tests = ", ".join(f"{rule}={points}" for rule, points in rules.items()) or "none"
        marks = [
            "X-Scanned: yes",
            f"X-Spam: {'yes' if score >= 5 else 'no'}",
            f"X-Points: {score}",
            f"X-Why: required=5 tests=[{tests}]",
            f"X-Names: {' '.join(rules)}",
            f"X-Pairs: {tests}",
            f"X-Virus: {'yes' if 'VIRUS' in plan else 'no'}",
        ]
        return add_header(delivery.data, "\r\n".join(marks))

    def product(self, name="it", **settings):
        own = {"score_from": {"header": "X-Points"}, "rules_from": {"header": "X-Why"}}
        return super().product(name, **own | {"public": True} | settings)


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("rules") / "lab") as lab, Scorer(lab.backend_port) as scorer:
        lab.configure([scorer.product(rules_from=None)])
        for category, plans in (("spam", SPAM), ("ham", HAM)):
            import_distinct(lab, category, [{"headers": {"Comments": plan}} for plan in plans])
        lab.run("run")
        yield lab, scorer


@pytest.fixture
def lab(ran):
    lab, scorer = ran
    lab.configure([scorer.product()])
    return lab


def hits(lab, *args):
    lines = lab.json_lines("hits", "--run", "default", "--format", "json", *args)
    return {line["rule"]: line for line in lines}


def tune(lab, *args):
    return lab.json("tune", "--run", "default", *args)


def test_rules_are_read_from_old_trials_when_the_settings_say_where(ran):
    lab, scorer = ran
    sent = len(scorer.received)

    lab.configure([scorer.product(rules_from=None)])
    assert "rules_from" in lab.run("hits", expect=1).stderr
    lab.configure([scorer.product(rules_from={"header": "X-Names"})])
    pills = hits(lab)["PILLS"]
    assert (pills["spam"], pills["points"], pills["decided_catches"]) == (60, None, None)
    assert "never gave the points" in lab.run("tune", "--without", "PILLS", expect=1).stderr
    lab.configure([scorer.product(rules_from={"header": "X-Why", "match": r"(\w+=-[\d.]+)"})])
    assert list(hits(lab)) == ["FRIEND"]
    assert len(scorer.received) == sent


def test_a_threshold_that_the_filter_does_not_name_is_found_from_its_verdicts(lab, ran):
    stated = hits(lab)
    lab.configure([ran[1].product(rules_from={"header": "X-Pairs"})])

    assert "passes scores up to 4.5 and blocks them from 5.5" in " ".join(
        lab.run("hits", "--run", "default").stdout.split()
    )
    assert hits(lab) == stated

    lab.configure([ran[1].product(spam_if=[{"header": "X-Names", "match": "HTML"}])])
    assert hits(lab)["PILLS"]["decided_false_positives"] == 0  # it hit no blocked mail
    assert hits(lab)["HTML"]["decided_false_positives"] is None


def test_a_part_of_the_mail_has_the_threshold_of_the_whole_run(lab, ran):
    """Only spam shows that 4.5 passes, and no mail shows what becomes of 5."""
    lab.configure([ran[1].product(rules_from={"header": "X-Pairs"})])
    said = " ".join(lab.run("hits", "--run", "default", "--feed", "ham").stdout.split())
    assert "passes scores up to 4.5 and blocks them from 5.5" in said

    change = tune(lab, "--feed", "ham", "--score", "HTML=5")["change"]
    assert (change["left_open"], change["newly_blocked"]["legitimate"]) == (HAM.count("HTML"), 0)


def test_a_verdict_that_goes_against_the_score_holds_at_every_threshold(lab, ran):
    marks = [{"header": name, "match": "yes"} for name in ("X-Spam", "X-Virus")]
    lab.configure([ran[1].product(spam_if=marks)])

    assert tune(lab, "--threshold", "100")["thresholds"][-1]["caught"] == 1


def test_hits_count_what_each_rule_hit_and_decided(lab):
    found = hits(lab)

    assert next(iter(found)) in ("HTML", "NO_RDNS") and set(found) == set(POINTS)
    for rule, line in found.items():
        spam, ham = ([p for p in plans if rule in p.split()] for plans in (SPAM, HAM))

        def turned(plans, blocked, rule=rule):
            verdicts = [(score_of(p) >= 5, score_of(p, **{rule: 0}) >= 5) for p in plans]
            return verdicts.count((blocked, not blocked))

        assert line | {"overlaps": []} == {
            "rule": rule,
            "spam": len(spam),
            "ham": len(ham),
            "s_o": pytest.approx(len(spam) / (len(spam) + len(ham))),
            "points": POINTS[rule],
            "false_positives": sum(score_of(p) >= 5 for p in ham),
            "misses": sum(score_of(p) < 5 for p in spam),
            "decided_catches": turned(spam, True),
            "decided_false_positives": turned(ham, True),
            "decided_misses": turned(spam, False),
            "decided_passes": turned(ham, False),
            "overlaps": [],
        }
    assert found["LOUD"]["overlaps"][0] == {"rule": "TWIN", "spam": 60, "ham": 0}
    assert hits(lab, "--feed", "spam")["PILLS"]["s_o"] is None


def test_the_page_the_sheet_and_the_list_agree_with_the_counts(lab):
    text = lab.run("hits", "--run", "default").stdout
    sheet = lab.run("hits", "--run", "default", "--format", "csv").stdout.lstrip("\ufeff")

    assert re.search(r"PILLS +6 +60 +10 +0\.86 +0 +0 +40\n", text)
    assert re.search(r"LOUD +TWIN +60 +0 +100/100 %", text)
    assert {row["rule"]: int(row["ham"]) for row in csv.DictReader(io.StringIO(sheet))} == {
        rule: line["ham"] for rule, line in hits(lab).items()
    }
    assert len(lab.trials("--run", "default", "--rule", "pills")) == 70
    assert len(lab.trials("--run", "default", "--rule", "PILLS", "--misjudged")) == 20


def test_only_a_private_report_names_the_rules_behind_false_positives(lab):
    costly = checked_report(lab, "full", "--run", "default")["products"]["it"]["costly_rules"]

    assert {(r["rule"], r["false_positives"], r["decided_false_positives"]) for r in costly} == {
        ("NO_RDNS", 10, 10),
        ("HTML", 10, 10),
    }
    for form in ("text", "html", "json"):
        command = ("report", "full", "--all", "--run", "default", "--format", form)
        assert "NO_RDNS" in lab.run(*command).stdout
        assert "NO_RDNS" not in lab.run(*command, "--public").stdout


def test_tune_chooses_on_earlier_mail_and_judges_on_later_mail(lab):
    advice = tune(lab, "--max-fp", "0.1%")

    assert (advice["threshold"], advice["fitted_on"], advice["judged_on"]) == (6, 100, 100)
    assert advice["catch_rate"] == percent(score_of(p) >= 6 for p in later_half(SPAM))
    assert (advice["fp_rate"], advice["before"]["fp_rate"]) == (0, 10)
    assert "cannot prove the limit" in advice["finding"]
    for row in advice["thresholds"]:
        assert row["caught"] == sum(score_of(p) >= row["threshold"] for p in SPAM)
        assert row["false_positives"] == sum(score_of(p) >= row["threshold"] for p in HAM)
    assert (
        advice["threshold"]
        == lab.report("full", "--run", "default")["it"]["roc"]["best"]["threshold"]
    )
    said = lab.run("tune", "--run", "default").stdout
    assert "Keep the present settings" in said and "threshold = " not in said


def test_tune_foretells_a_change_of_rules(lab):
    advice = tune(lab, "--without", "no_rdns", "--score", "LOUD=3.5")
    change = advice["change"]

    assert change["points"] == {"NO_RDNS": 0, "LOUD": 3.5}
    assert change["newly_passed"] == {"spam": 0, "legitimate": 10}
    assert change["newly_blocked"] == {"spam": 20, "legitimate": 0}
    assert (change["catch_rate"], change["fp_rate"]) == (60, 0)
    assert (advice["threshold"], advice["catch_rate"], advice["gain"]) == (4, 80, True)
    assert advice["settings"] == ["NO_RDNS = 0", "LOUD = 3.5", "threshold = 4;"]
    assert tune(lab, "--threshold", "2")["change"]["fp_rate"] == 20


def test_a_fit_gives_each_change_with_the_mail_that_it_wins_and_loses(lab):
    advice = tune(lab, "--fit")
    fit = advice["fit"]
    weights = {change["rule"]: change["to"] for change in fit["changes"]}

    def blocks(plan, changes):
        return score_of(plan, **changes) >= advice["threshold"]

    assert (
        fit["gain"] and fit["final_score"] == advice["final_score"] > fit["before"]["final_score"]
    )
    assert advice["catch_rate"] == percent(blocks(plan, weights) for plan in later_half(SPAM))
    assert advice["settings"][:-1] == [f"{rule} = {to:g}" for rule, to in weights.items()]
    for change in fit["changes"]:
        others = weights | {change["rule"]: change["from"]}
        assert change["from"] == POINTS[change["rule"]]
        for side, plans in (("spam", SPAM), ("legitimate", HAM)):
            turned = [blocks(plan, weights) - blocks(plan, others) for plan in plans]
            assert change["newly_blocked"][side] == turned.count(1)
            assert change["newly_passed"][side] == turned.count(-1)
    assert len(tune(lab, "--fit", "--changes", "1")["fit"]["changes"]) == 1
    assert "<td" in lab.run("tune", "--run", "default", "--fit", "--format", "html").stdout


def test_scores_that_differ_in_their_last_digits_keep_their_order(start, tmp_path):
    lab = start(Lab(tmp_path / "sure"))
    spam, ham = "0.9999999999999998", "0.9999999999999996"
    model = {"name": "model", "type": "command", "command": ["sed", "-n", "s/^X-Sure: //p"]}
    model["score_from"] = {"match": "([0-9.]+)"}
    lab.configure([model | {"threshold": 0.5}])
    for category, score in (("spam", spam), ("ham", ham)):
        import_distinct(lab, category, [{"headers": {"X-Sure": score}}] * 100)
    lab.run("run")

    assert lab.report("full")["model"]["roc"]["one_minus_auc"] == 0
    (line,) = tune(lab)["settings"]
    lab.conf.write_text(lab.conf.read_text().replace("threshold = 0.5;", line))
    assert lab.report("full")["model"]["final_score"] == 100


def test_tune_says_when_there_is_too_little_mail(lab):
    advice = tune(lab, "--feed", "spam")

    assert "too little mail" in advice["finding"]
    assert (advice["threshold"], advice["gain"], advice["settings"]) == (None, False, [])


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("--without PILS", 'did you mean "PILLS"'),
        ("--score PILLS", "RDNS_NONE=0.5"),
        ("--score PILLS=much", "RDNS_NONE=0.5"),
        ("--score PILLS=1 --without pills", "changed twice"),
        ("--fit --score PILLS=1", "takes no"),
        ("--changes 2", "goes with --fit"),
        ("--fit --changes 1.5", "from 1 to 30"),
        ("--out tuned", "SpamAssassin and rspamd"),
        ("--max-fp 101", "0 to 100"),
        ("--product its", "use it"),
    ],
)
def test_tune_names_a_mistake_in_its_arguments(lab, args, said):
    assert said in lab.run("tune", *args.split(), expect=2).stderr


def test_diff_shows_the_rules_that_moved(lab, ran):
    scorer = ran[1]
    scorer.points["LOUD"] = 4.5
    del scorer.points["NO_RDNS"]
    lab.run("run", "--name", "after")

    (pair,) = lab.json("diff", "default", "after")["pairs"]

    none = {"spam": 0, "legitimate": 0}
    assert pair["moved_rules"] == [
        {"rule": "LOUD", "gained": none, "lost": none, "other_points": 60, "changed_verdicts": 40},
        {
            "rule": "NO_RDNS",
            "gained": none,
            "lost": {"spam": 0, "legitimate": 10},
            "other_points": 0,
            "changed_verdicts": 10,
        },
    ]
    assert re.search(r"NO_RDNS +\+0 -0 +\+0 -10", lab.run("diff", "default", "after").stdout)


def test_a_wide_table_folds_its_titles_before_it_cuts_a_name(tmp_path, start):
    lab = start(Lab(tmp_path / "lab"))
    scorer, rule = start(Scorer(lab.backend_port)), "A_RULE_WITH_A_NAME_OF_32_LETTERS"
    scorer.points[rule] = 6
    lab.configure([scorer.product()])
    import_distinct(lab, "spam", [{"headers": {"Comments": rule}}])
    lab.run("run")
    lines = lab.run("hits").stdout.splitlines()
    assert max(map(len, lines)) <= 100
    assert [line.split()[:3] for line in lines if line.startswith(rule)] == [[rule, "6", "1"]]
