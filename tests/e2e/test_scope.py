"""Every command and page takes the same run, dates and method for one question."""

import re
import shutil

import pytest

from harness import SOURCE, Lab, libconfig
from harness.console import Console, links_in
from labkit.dns import Rbldnsd
from planned import Planned, PlannedFilter, import_plan, planned_list, zone_for


def set_period(lab, products, first_day):
    lab.configure(products)
    period = {"name": "Q1", "from": first_day}
    lab.conf.write_text(lab.conf.read_text() + libconfig({"periods": [period]}))


@pytest.fixture
def products(lab, start):
    """Mails 1 to 4 are ham, and 5 to 8 spam, of which "half" and "list" miss the last two."""
    server = start(PlannedFilter(lab.backend_port))
    lists = start(Rbldnsd(domains=zone_for(["half"])))
    products = [server.product("good"), server.product("half"), planned_list(lists, "list", 2)]
    set_period(lab, products, "2026-03-01")
    plan = [Planned("ham") for _ in range(4)]
    import_plan(lab, plan + [Planned("spam", "good" + " half" * (n < 2)) for n in range(4)])
    lab.run("run")
    return products


def mistakes(lab, *args):
    return [trial["id"] for trial in lab.trials("--misjudged", *args)]


def test_a_dispute_lands_on_the_run_that_its_period_was_closed_on(lab, products):
    lab.run("period", "close", "Q1")
    lab.run("run", "--name", "later")
    lab.run("dispute", "open", 7, "--product", "half", "--reason", "we held it", "--late")
    lab.run("dispute", "accept", 1, "--verdict", "blocked", "--reason", "its log shows it")
    assert lab.report("full", "--period", "Q1")["half"]["final_score"] == 75
    assert lab.report("full", "--run", "later")["half"]["final_score"] == 50
    page = Console(lab).log_in().page("/mail/7")
    assert re.findall(r"<b>Filters, run (\w+)</b>", page) == ["default", "later"]


def test_a_closed_period_keeps_its_dates_in_every_command(lab, products):
    lab.run("period", "close", "Q1")
    set_period(lab, products, "2026-06-01")
    assert lab.report("full", "--period", "Q1")["half"]["misjudged"]["spam"]["ids"] == [7, 8]
    assert mistakes(lab, "--period", "Q1", "--product", "half") == [7, 8]
    assert len(lab.trials("--period", "Q1", "--mails")) == 8
    assert "mails exported: 8" in lab.run("export", "mail", "--period", "Q1").stderr
    assert Console(lab).log_in().found("/mails?period=Q1&product=half&misjudged=yes") == [8, 7]


def test_a_closing_holds_the_text_of_its_rules(lab, products, start, tmp_path):
    stock = (SOURCE / "data/rules/2.0.rules").read_text()
    awards = lab.write("awards.part", 'awards = ({ name = "half"; final_score = 50; });\n')
    own = lab.write("own.rules", 'name = "own"; fp_penalty = 2.5;\n@include "awards.part"\n')
    lab.run("period", "close", "Q1", "--rules", own)
    before = lab.json("report", "full", "--period", "Q1")
    assert [product["award"] for product in before["products"]] == ["half", "half"]
    own.write_text(stock)
    awards.unlink()
    assert lab.json("report", "full", "--period", "Q1") == before
    own.unlink()
    moved = start(Lab(tmp_path / "moved"))
    shutil.copytree(lab.path, moved.path, dirs_exist_ok=True)
    assert "changed:" not in moved.run("period", "verify", "Q1").stdout
    moved.run("period", "close", "Q1", "--again", "--reason", "a second look")
    assert moved.report("full", "--period", "Q1")["half"]["award"] == "half"


def test_the_mistakes_on_items_have_their_list(lab, products):
    items = lab.write("items.txt", "half.example\nmissed.example\nother.example\n")
    lab.run("import", "--items", "--category", "spam", items)
    lab.run("run")
    counted = lab.report("partial", "--items")["list"]["misjudged"]["spam"]["ids"]
    assert mistakes(lab, "--items") == counted == [10, 11]
    assert mistakes(lab, "--track", "partial") == [7, 8]
    assert "--items lists them" in lab.run("list", "--misjudged", "--product", "list").stderr


def test_a_side_run_hides_no_other_track_or_product(lab, products):
    lab.run("run", "--name", "tuned", "--product", "good")
    assert [lab.json("report", track)["run"] for track in ("full", "partial")] == [
        "tuned",
        "default",
    ]
    assert lab.json("report", "full", "--product", "half")["run"] == "default"
    assert mistakes(lab, "--product", "half") == mistakes(lab, "--track", "partial") == [7, 8]
    assert lab.json("combine", "list")["run"] == "default"
    assert "tuned" not in lab.run("diff", "good", "half").stdout
    assert "run default, half" in lab.run("rescore", "--product", "half").stdout
    explained = lab.run("explain", 7).stdout
    assert "Full solutions, run tuned" in explained
    assert "Partial solutions, run default" in explained


def test_a_mail_from_a_comparison_of_runs_shows_both(lab, products):
    lab.run("run", "--name", "second")
    lab.run("dispute", "open", 7, "--product=half", "--run=second", "--reason=held", "--late")
    lab.run("dispute", "accept", 1, "--verdict", "blocked", "--reason", "its log shows it")
    lab.run("run", "--name", "third")
    console = Console(lab).log_in()
    compared = console.page("/compare?a=default&b=second&track=full")
    (url,) = {url for url, _ in links_in(compared) if url.startswith("/mail/7")}
    shown = re.findall(r"<b>Filters, run (\w+)</b>", console.page(url))
    assert shown == ["default", "second"]


def test_a_link_cannot_make_the_console_read_a_file(lab, products):
    console = Console(lab).log_in()
    assert "2010" in console.page("/report/full?rules=2010")
    assert console.ask(f"/report/full?rules={SOURCE}/data/rules/2010.rules").status == 400


def test_neither_a_private_nor_an_abandoned_run_is_the_usual_one(lab, products):
    lab.configure([*products, products[0] | {"name": "secret", "public": False}])
    lab.run("run", "--name", "private", "--product", "secret")
    assert lab.json("report", "full", "--public")["run"] == "default"
    lab.run("run", "--name", "begun", "--product", "good", "--limit", 2)
    lab.run("runs", "abandon", "begun")
    assert lab.json("report", "full", "--product", "good")["run"] == "default"
    assert {product["backlog"] for product in lab.json("status")["products"]} == {0}


def test_a_closing_loses_no_track_to_a_side_run(lab, products):
    lab.run("run", "--name", "tuned", "--product", "good")
    assert "name it with --run" in lab.run("period", "close", "Q1", expect=1).stderr
    lab.run("period", "close", "Q1", "--run", "default")
    assert lab.json("period", "show", "Q1", "partial")["products"][0]["name"] == "list"


def test_every_reader_says_that_a_closed_period_has_changed(lab, products):
    readers = [["report", "full", "--feed=test"], ["diff", "good", "half"], ["combine", "half"]]

    def warned():
        said = [" ".join(lab.run(*reader, "--period=Q1").stdout.split()) for reader in readers]
        return ["not the results that were frozen" in text for text in said]

    lab.run("period", "close", "Q1")
    assert not any(warned())
    lab.run("dispute", "open", 7, "--product", "half", "--reason", "we held it", "--late")
    lab.run("dispute", "accept", 1, "--verdict", "blocked", "--reason", "its log shows it")
    assert all(warned())
    assert [line.split()[0] for line in lab.run("review", "--list").stdout.splitlines()] == ["8"]
    assert "un default" in lab.run("diff", "good", "half").stdout


def test_a_dry_rescore_covers_every_run_that_would_change(lab, products):
    lab.run("run", "--name", "tuned", "--product", "good")
    lab.configure([products[0], products[1] | {"spam_if": [{"header": "X-Never"}]}])
    assert "run default, half: 2 of 8 outcomes would" in lab.run("rescore", "--dry-run").stdout
