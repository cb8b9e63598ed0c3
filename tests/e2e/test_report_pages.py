"""Reports of many products with hostile names: in Chromium, on a terminal, in a spreadsheet."""

import csv
import io
import unicodedata
from contextlib import ExitStack

import pytest

from harness import Lab
from harness.browser import Browser
from labkit.dns import Rbldnsd
from planned import Planned, PlannedFilter, import_plan, planned_list, zone_for

MARKUP = "\"'></title></text><img id=let-in src=x onerror=alert(1)>"
NAMES = [MARKUP, "=1+1", "@SUM(A1);-2", "W" * 60, "迷惑メール" * 4, "a&amp;b, %s%n"]
NAMES += [f"product {n}" for n in range(len(NAMES), 25)]
WORDS = [f"w{n}" for n in range(len(NAMES))]


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    with ExitStack() as stack:
        lab = stack.enter_context(Lab(tmp_path_factory.mktemp("crowd") / "lab"))
        server = stack.enter_context(PlannedFilter(lab.backend_port))
        lists = stack.enter_context(Rbldnsd(domains=zone_for(WORDS)))
        more = {"description": MARKUP, "contact": MARKUP, "changes": [MARKUP]}
        products = [
            server.product(name, word, score_from={"header": "X-Points"}, **more)
            for name, word in zip(NAMES, WORDS, strict=True)
        ]
        products += [
            planned_list(lists, f"{name}!", code, sublists=[{"name": MARKUP, "mask": 2}])
            for code, name in enumerate(NAMES, 2)
        ]
        lab.configure(products, note=f"{MARKUP}\n\x1b[2J")
        plan = [
            Planned(category, " ".join(WORDS[: n * step]), n * step, n, MARKUP, {"subject": MARKUP})
            for category, step in [("ham", 1), ("spam", 6)]
            for n in range(1, 5)
        ]
        import_plan(lab, plan)
        lab.run("run", "--name", MARKUP)
        yield lab


@pytest.fixture(scope="module")
def browser():
    with Browser() as it:
        yield it


@pytest.mark.parametrize(
    "command",
    [("report", "full"), ("report", "partial"), ("diff", *NAMES[:2])],
    ids=["full", "partial", "diff"],
)
def test_a_page_is_whole_and_inert_in_chromium(crowd, browser, command):
    page = crowd.write("page.html", crowd.run(*command, "--format", "html").stdout)
    browser.forget()
    browser.get(page.as_uri())
    assert browser.requests() == {page.as_uri()}
    assert browser.get_log("browser") == []

    ask = browser.execute_script
    assert ask("return document.querySelectorAll('#let-in, img, script, [onerror]').length") == 0
    assert MARKUP in ask("return document.querySelector('main table').textContent")
    for width, media in (720, "print"), (360, "screen"), (1280, "screen"):
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
        browser.resize(width)
        assert ask("return document.documentElement.scrollWidth") <= width
    if command[0] == "report":
        assert ask("return document.querySelectorAll('.wide circle').length") == len(NAMES)
        assert MARKUP in ask("return document.querySelector('details td').textContent")


@pytest.mark.parametrize("track", ["full", "partial"])
def test_text_fits_100_columns(crowd, track):
    text = crowd.run("report", track, "--all").stdout
    assert "\x1b" not in text and "product 24" in text
    for line in text.splitlines():
        assert sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line) <= 100, line


def test_no_cell_can_act_as_a_formula(crowd):
    text = crowd.run("report", "full", "--format", "csv").stdout
    names = {row[0] for row in csv.reader(io.StringIO(text))}
    assert names >= {"'=1+1", "'@SUM(A1);'-2", *NAMES[3:], MARKUP}
