"""However untidy a lab is, all ways to read it agree.

UNTIDY_SEEDS=20 tries that many labs, and puts every count to `spamlab list`, not just a sample.
"""

import html
import os
import re
from collections import Counter, deque
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlsplit

import pytest

from harness import Lab
from harness.console import Console, links_in, rows_in
from harness.screen import Screen
from harness.untidy import FILTERS, LISTS, RUNS, Untidy

SEEDS = int(os.environ.get("UNTIDY_SEEDS", 0))
COUNT = re.compile(r"([\d,]+)( of [\d,]+)?")
SCOPE = {"run", "period", "from", "to", "feed", "items", "rules"}


@pytest.fixture(scope="module", params=range(SEEDS or 1))
def untidy(request, tmp_path_factory):
    """With its console, and every page of that but the lists and the mails. No test changes it."""
    with ExitStack() as stack:
        lab = stack.enter_context(Lab(tmp_path_factory.mktemp("untidy") / "lab"))
        untidy = Untidy(stack.enter_context, lab, request.param)
        untidy.console = Console(lab).log_in()
        untidy.pages = crawl(untidy.console, untidy.entrances())
        untidy.reports = {
            url: lab.json(*command_of(url)) for url in untidy.pages if "/report/" in url
        }
        yield untidy
        untidy.console.process.stop()


def crawl(console, urls):
    pages, waiting = {}, deque(urls)
    while waiting:
        url = waiting.popleft()
        if url not in pages and not url.startswith(("/mail/", "/mails")):
            pages[url] = console.page(url)
            waiting += [link for link, _ in links_in(pages[url]) if not is_form(link)]
    return pages


def is_form(url):
    """Whether the page only asks what to show, or is one more of the review."""
    path, fields = urlsplit(url).path, dict(fields_of(url))
    wanted = {"/compare": "a", "/tune": "product", "/rules": "product"}
    return (path in wanted and wanted[path] not in fields) or "at" in fields


def fields_of(url):
    return parse_qsl(urlsplit(url).query)


def options_of(url, without=()):
    fields = [(name, value) for name, value in fields_of(url) if name not in without]
    return [f"--{name}" if value == "yes" else f"--{name}={value}" for name, value in fields]


def number(text):
    return int(text.replace(",", ""))


def counts_in(page):
    """Each count that is a link to a list, by its URL. A campaign's number is no count."""
    cells = [cell for row in rows_in(page) for title, cell in row.items() if title != "Campaign"]
    links = [(cell.link, COUNT.fullmatch(cell.text)) for cell in cells if cell.link]
    return [(url, number(count[1])) for url, count in links if count and url.startswith("/mails")]


def length_of_list(console, url):
    return number(re.search(r'"count">([\d,]+) (mail|item)', console.page(url))[1])


def command_of(url):
    """The command that shows what the page of a report or a comparison does."""
    path, fields = urlsplit(url).path, dict(fields_of(url))
    if path == "/compare":
        return ["diff", fields["a"], fields["b"], *options_of(url, without=("a", "b"))]
    return [*path.split("/")[1:], *options_of(url)]


def rankings_of(report):
    return report["groups"].values() if report["track"] == "partial" else [report]


def findings_of(report):
    return [ranking["finding"] for ranking in rankings_of(report) if ranking["finding"]]


def some(untidy, cases, count):
    """Starting a command costs as much as many pages."""
    return cases if SEEDS else untidy.chance.sample(sorted(cases), count)


def test_each_count_is_the_length_of_its_list_in_the_console(untidy):
    counts = {count for page in untidy.pages.values() for count in counts_in(page)}
    found = {(url, count, length_of_list(untidy.console, url)) for url, count in counts}
    assert sorted(each for each in found if each[1] != each[2]) == []

    uses = Counter(name for url, count in counts if count for name in dict(fields_of(url)))
    assert len(counts) > 800
    assert all(
        uses[name] >= 5
        for name in SCOPE | {"misjudged", "passed-by", "judged-by", "rule", "campaign"}
    )


def sample_of(untidy, counts):
    """A count above 0 for each way to give a scope, and for each way to search within one."""
    counts = sorted((url, count) for url, count in counts if count)
    untidy.chance.shuffle(counts)
    chosen = {}
    for url, count in counts:
        names = frozenset(dict(fields_of(url)))
        chosen[names & SCOPE] = chosen[names - SCOPE] = url, count
    return set(chosen.values())


def test_each_count_is_the_length_of_its_list_on_the_terminal(untidy):
    every = {count for page in untidy.pages.values() for count in counts_in(page)}
    counts = every if SEEDS else sample_of(untidy, every)
    for url, count in sorted(counts):
        of_trials = {"run", "track", "product"} & set(dict(fields_of(url)))
        listed = untidy.lab.trials(*options_of(url), *([] if of_trials else ["--mails"]))
        ids = sorted({each["id"] for each in listed}, reverse=True)
        assert len(ids) == count, url
        assert untidy.console.found(url) == ids[:50], url
    assert len(counts) > 20


def test_a_score_leads_to_the_mistakes_behind_it(untidy):
    checked = Counter()
    for url, report in untidy.reports.items():
        products = {product["name"]: product for product in report["products"]}
        for row in rows_in(untidy.pages[url]):
            link = "Final score" in row and "Feed" not in row and row["Final score"].link
            if not link:
                continue
            counts = products[dict(fields_of(link))["product"]]["categories"]
            missed = counts["spam"]["total"] - counts["spam"]["blocked"]
            mistakes = missed + counts["ham"]["blocked"] + counts["newsletter"]["blocked"]
            assert length_of_list(untidy.console, link) == mistakes, link
            checked.update(dict(fields_of(url)).keys())
    assert set(checked) == SCOPE and checked.total() > 30


def test_what_waits_for_a_person_is_what_its_page_shows(untidy):
    tasks = {url: text.split()[0] for url, text in links_in(untidy.pages["/"]) if text}
    assert f"1 of {tasks['/review']}" in untidy.pages["/review"]
    disputes = untidy.lab.json_lines("dispute", "list", "--format=json")
    states = [each["state"] for each in disputes]
    assert states.count("open") == int(tasks["/disputes"])
    shown = [row["State"].text for row in rows_in(untidy.pages["/disputes"])]
    assert sorted(shown) == sorted(states) and len(set(states)) == 3


def test_a_report_says_the_same_as_a_page_and_as_json(untidy):
    compared = 0
    for url, report in untidy.reports.items():
        page = untidy.pages[url]
        assert all(finding in html.unescape(page) for finding in findings_of(report)), url
        products = {product["name"]: product for product in report["products"]}
        assert products, url
        for row in rows_in(page, "Blocked, by category"):
            counts = products[row.pop("Product").text]["categories"]
            for category, cell in row.items():
                assert cell.text == "{blocked} of {total}".format(**counts[category]), url
                compared += 1
    assert compared > 200


def test_a_report_says_the_same_on_the_terminal(untidy):
    for url in some(untidy, [url for url, each in untidy.reports.items() if findings_of(each)], 4):
        text = " ".join(untidy.lab.run(*command_of(url), "--all").stdout.split())
        assert all(finding in text for finding in findings_of(untidy.reports[url])), url


def test_a_report_fits_one_screen_and_hides_no_warning(untidy):
    for url in some(untidy, untidy.reports, 10):
        report = untidy.reports[url]
        screen = Screen(untidy.lab, *command_of(url)[1:])
        screen.check(report)
        assert ("Award" in screen.text) == (report["track"] == "full" and bool(report["period"]))
        if screen.command:
            assert untidy.lab.run(*screen.command, expect=None).returncode in (0, 1), url


def test_a_pair_has_one_finding(untidy):
    findings = {}
    for url, report in untidy.reports.items():
        pairs = [pair for ranking in rankings_of(report) for pair in ranking["comparisons"]]
        pairs = {f"{pair['a']} : {pair['b']}": pair for pair in pairs}
        for row in rows_in(untidy.pages[url], "Are the differences real?"):
            link, pair = row["Pair"].link, pairs[row["Pair"].text]
            assert row["Finding"].text == pair["text"], url
            assert f"<p>{pair['text']}</p>" in html.unescape(untidy.pages[link]), link
            sides = [row for row in rows_in(untidy.pages[link]) if "B worse" in row]
            assert [row["Finding"].text.startswith("significantly") for row in sides] == [
                pair[side]["better"] is not None for side in ("spam", "legitimate")
            ], link
            findings[link] = pair
    assert len(findings) > 15
    assert {pair["spam"]["better"] is None for pair in findings.values()} == {True, False}

    for link in some(untidy, findings, 6):
        (pair,) = untidy.lab.json(*command_of(link))["pairs"]
        assert pair["comparison"] == findings[link], link


def test_a_mail_is_shown_in_the_runs_that_led_to_it(untidy):
    runs = {url: [report["run"]] for url, report in untidy.reports.items()}
    runs["/compare?a=main&b=tuned"] = ["main", "tuned"]
    followed = set()
    for url, names in runs.items():
        for link in [link for link, _ in links_in(untidy.pages[url]) if "/mail/" in link][:1]:
            shown = re.findall("<b>\\w+ solutions, run (.*?)</b>", untidy.console.page(link))
            assert set(names) <= set(shown), link
            followed.add(url)
    assert len(followed) > 10 and "/compare?a=main&b=tuned" in followed


def lines_of(lab, *command):
    """The cells of each line that the command prints."""
    return [re.split(" {2,}", line) for line in lab.run(*command).stdout.splitlines()]


def is_printed(lines, *cells):
    return any({str(cell) for cell in cells} <= set(line) for line in lines)


def test_a_run_has_one_state(untidy):
    entries = untidy.lab.json_lines("runs", "--format=json")
    lines = lines_of(untidy.lab, "runs")
    for each in entries:
        assert is_printed(lines, each["run"], each["product"], each["pending"], each["state"])
        assert each["state"] == RUNS[each["run"]]

    shown = [
        (row["Run"].text, row["Product"].text, number(row["Pending"].text), row["State"].text)
        for row in rows_in(untidy.pages["/"], "Runs")
    ]
    assert shown == [
        (each["run"], each["product"], each["pending"], each["state"]) for each in entries
    ]
    assert {each["run"] for each in entries} == set(RUNS)


def test_a_product_has_one_state(untidy):
    products = untidy.lab.json("status")["products"]
    lines = lines_of(untidy.lab, "status")
    rows = {row["Product"].text: row for row in rows_in(untidy.pages["/"], "Products")}
    assert set(rows) == {each["name"] for each in products} == {*FILTERS, *LISTS}
    for each in products:
        row = rows[each["name"]]
        assert (row["Health"].text, number(row["Backlog"].text)) == (
            each["health"],
            each["backlog"],
        )
        assert is_printed(lines, each["name"], each["backlog"], each["health"])
        assert each["last_answer_at"] and each["health"] == (
            "failing" if each["name"] == untidy.down else "ok"
        )


def test_a_period_has_one_state_and_a_closed_one_keeps_its_days_and_rules(untidy):
    periods = {
        each["name"]: each for each in untidy.lab.json_lines("period", "list", "--format=json")
    }
    lines = lines_of(untidy.lab, "period", "list")
    rows = {row["Name"].text: row for row in rows_in(untidy.pages["/"], "Calendar")}
    assert set(rows) == set(periods) and len({row["State"].text for row in rows.values()}) == 4
    for name, period in periods.items():
        assert rows[name]["State"].text == period["state"]
        assert is_printed(lines, name, period["state"])
    for name, day in ("early", 1), ("middle", 8), ("late", 15):
        report = untidy.reports[f"/report/full?period={name}"]
        assert (report["from"], report["to"]) == (periods[name]["from"], periods[name]["to"])
        assert report["from"].startswith(f"2026-03-{day:02}")
    assert untidy.reports["/report/full?period=middle"]["rules"].startswith("2010 (edited)")
    untidy.lab.run("period", "verify", "middle")


def test_a_dispute_lands_on_the_run_of_its_period(untidy):
    disputes = untidy.lab.json_lines("dispute", "list", "--format=json")
    assert {each["run"] for each in disputes} == {"main"}
    assert untidy.reports["/report/full?period=early"]["run"] == "main"
    assert "corrected trials" in untidy.lab.run("period", "verify", "early", expect=1).stdout


@pytest.mark.parametrize("track", ["full", "partial"])
def test_an_outage_takes_mail_from_one_product_of_a_track(untidy, track):
    report = untidy.reports[f"/report/{track}?run=main"]
    scored = [sum(product["outcomes"].values()) for product in report["products"]]
    assert sum(count < report["mail"]["scored"] for count in scored) == 1
