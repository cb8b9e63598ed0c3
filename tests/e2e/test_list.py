"""list, and export of trials and lookups."""

import csv
import io

import pytest

from harness import FakeFilter, Lab, make_mail
from labkit.reputation import Reputation

BAD_IP = "192.0.2.66"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with (
        Lab(tmp_path_factory.mktemp("list") / "lab") as lab,
        FakeFilter(lab.backend_port) as fake,
        Reputation({BAD_IP: 90}) as api,
    ):
        lab.configure(products=[fake.product("=filter"), api.product("api", "ip")])
        lab.import_mails([make_mail("hello"), make_mail("about spam", ip=BAD_IP)], "ham", "lists")
        lab.import_mails([make_mail("spam", ip=BAD_IP), make_mail("offer")], "phishing", "traps")
        odd = lab.write("odd \x1b[2J\nname.eml", make_mail("unknown"))
        lab.run("import", "--feed", "odd", odd)
        lab.run("run")
        yield lab


@pytest.mark.parametrize(
    ("args", "ids"),
    [
        (["--track", "full"], [1, 2, 3, 4, 5]),
        (["--outcome", "marked"], [2, 3]),
        (["--outcome", "Clear"], [1, 4, 5]),
        (["--product", "api", "--category", "spam"], [3, 4]),
        (["--product", "api", "--category", "unlabelled"], [5]),
        (["--track", "full", "--feed", "lists"], [1, 2]),
        (["--track", "full", "--misjudged"], [2, 4]),
        (["--track", "full", "--from", "2026-03-02", "--to", "2 March 2026"], [1, 2, 3, 4, 5]),
        (["--track", "full", "--to", "2026-03-01"], []),
    ],
)
def test_options_choose_trials(lab, args, ids):
    assert [trial["id"] for trial in lab.trials(*args)] == ids


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "--track"),
        (["--outcome", "pending"], "--track"),
        (["--product", "api", "--product", "=filter"], "never shown together"),
        (["--product", "api", "--outcome", "marked"], "unknown outcome"),
        (["--product", "apy"], "api"),
        (["--track", "full", "--category", "eggs"], "unknown category"),
        (["--track", "full", "--period", "Q1"], "unknown period"),
    ],
)
def test_a_wrong_choice_is_named(lab, args, cause):
    done = lab.run("list", *args, expect=2)
    assert cause in done.stderr and done.stdout == ""


def test_text_has_one_harmless_line_a_trial(lab):
    text = lab.run("list", "--track", "full").stdout
    assert [line.split()[:3] for line in text.splitlines()][1] == ["2", "=filter", "marked"]
    assert len(text.splitlines()) == 5 and "\x1b" not in text


def test_csv_holds_what_json_does_and_no_formula(lab):
    rows = list(csv.DictReader(io.StringIO(lab.run("export", "trials", "--track", "full").stdout)))
    lines = lab.json_lines("export", "trials", "--track", "full", "--format", "json")
    assert [list(row) for row in rows] == [list(line) for line in lines]
    assert (rows[2]["product"], rows[2]["categories"]) == ("'=filter", "spam,phishing")
    assert (lines[2]["product"], lines[2]["categories"]) == ("=filter", ["spam", "phishing"])
    assert [line["blocked"] for line in lines] == [False, True, True, False, False]
    assert all(line["attempts"] == 1 and line["delay"] > 0 for line in lines)


def test_lookups_come_with_their_replies(lab):
    lookups = lab.json_lines("export", "lookups", "--format", "json", "--outcome", "listed")
    assert [(each["id"], each["item"], each["answer"]) for each in lookups] == [
        (2, BAD_IP, "listed"),
        (3, BAD_IP, "listed"),
    ]
    assert '"score": 90' in lookups[0]["reply"]
    lab.run("export", "lookups", "--track", "full", expect=2)
