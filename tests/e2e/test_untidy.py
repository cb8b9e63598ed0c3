"""However untidy a lab is, all ways to read it agree.

UNTIDY_SEEDS=20 tries that many labs, and puts every count to `spamlab list`, not just a sample.
"""

import html
import os
import re
from collections import Counter, deque
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from harness import Lab
from harness.browser import Browser
from harness.console import Console, links_in, rows_in
from harness.screen import Screen
from harness.untidy import FILTERS, LISTS, RUNS, Untidy

SEEDS = int(os.environ.get("UNTIDY_SEEDS", 0))
COUNT = re.compile(r"([\d,]+)( of [\d,]+)?")
SCOPE = {"run", "period", "from", "to", "feed", "items", "rules"}


@pytest.fixture(scope="module", params=range(SEEDS or 1))
def untidy(request, tmp_path_factory):
    """With its console, and every page of that but the lists and the mails. The last test alone
    changes it."""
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
            main = pages[url] if url == "/" else pages[url].partition("<main")[2]
            waiting += [link for link, _ in links_in(main) if not is_more_of_the_same(link)]
    return pages


def is_more_of_the_same(url):
    """One more mail of the review, or a page that chooses its products itself."""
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
    """Each count that is a link to a list, by its URL. A campaign's number and a score are none."""
    cells = [
        cell
        for row in rows_in(page)
        for title, cell in row.items()
        if title not in ("Campaign", "Final score")
    ]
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
        if screen.command and screen.command[0] != "run":  # which would change the lab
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
            shown = re.findall("<b>\\w+, run (.*?)</b>", untidy.console.page(link))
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


def test_a_mail_shows_what_holds_now_and_warns_of_a_closed_period_first(untidy):
    accepted = untidy.lab.json_lines("dispute", "list", "--format=json")[0]
    for url in f"/mail/{accepted['id']}", "/dispute/1":
        assert "blocked, by a dispute</span> lax" in untidy.console.page(url)
    above_labels = untidy.console.page(f"/mail/{accepted['id']}").partition('class="decide"')[0]
    assert 'closed period "early"' in above_labels


def test_each_choice_that_a_form_offers_works(untidy):
    tried = 0
    for path in (
        "/report/full",
        "/report/partial",
        "/compare",
        "/tune",
        "/rules",
        "/mails",
        "/review",
    ):
        for name, options in re.findall(
            '<select name="(.*?)">(.*?)</select>', untidy.console.page(path)
        ):
            for value in re.findall('value="([^"]+)"', options):
                untidy.console.page(f"{path}?{urlencode({name: html.unescape(value)})}")
                tried += 1
    assert tried > 100


# A flag, a time for programs, or a terminal's underlining.
NOT_FOR_A_PAGE = re.compile(r"(?<![\w-])--[a-z]\S*|\d\dT\d\d:\S*|-{5}")

# What is wrong with the open page's layout: it is too wide, or a number or a cell is not whole.
FLAWS = r"""
const flaws = [], range = document.createRange(), root = document.documentElement;
if (root.scrollWidth > root.clientWidth) flaws.push("wider than the window");
for (const cell of document.querySelectorAll("td, tbody th"))
  if (cell.textContent && !cell.checkVisibility()) flaws.push("hidden: " + cell.textContent);
const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
for (let text; (text = walker.nextNode()); ) {
  if (text.parentElement.closest("pre, bdi, select, title, [hidden]")) continue;
  // On a phone, each cell has its own heading.
  if (text.parentElement.closest("thead")?.checkVisibility() === false) continue;
  const limit = (text.parentElement.closest("svg, .records, .matrix, .trials, section") ?? root)
    .getBoundingClientRect();
  for (const found of text.data.matchAll(/(?<![\w.])\d[\d,.]*(?<=\d)(?!\w)/g)) {
    range.setStart(text, found.index);
    range.setEnd(text, found.index + found[0].length);
    const [box, broken] = range.getClientRects();
    if (!box || broken || box.left < limit.left - 1 || box.right > limit.right + 1)
      flaws.push(`clipped: ${found[0]} in ${text.data}`);
  }
}
return flaws;
"""
WIDTHS = 390, 1280
# For the fields that must be filled in. The outage lies ahead, and so needs no trial.
ANSWERS = {"reason": "its log", "from": "2099-01-01", "to": "2099-01-0{}", "ruling": "reject"}


def inspect(browser):
    """Checks the open page at both widths, with all that is folded in sight."""
    url, ask = browser.current_url, browser.execute_script
    ask("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert browser.texts("[role=alert]") == [] and browser.texts("h1"), url
    assert NOT_FOR_A_PAGE.findall(ask("return document.body.innerText")) == [], url
    for width in WIDTHS:
        browser.resize(width)
        browser.flaws += [(url, width, flaw) for flaw in ask(FLAWS)]


def shapes_of(url):
    """The page with the fields that give its scope, and with those that search within one. Without
    UNTIDY_SEEDS, each field need be met only once on a page, and not in each combination."""
    path, names = re.sub(r"\d+", "N", urlsplit(url).path), frozenset(dict(fields_of(url)))
    if SEEDS:
        return {(path, "scope", names & SCOPE), (path, "search", names - SCOPE)}
    return {(path, name) for name in ["", *names] if path != "/mail/N" or name in ("", "versus")}


def submit(browser, url, action, turn):
    browser.get(url)
    browser.resize(WIDTHS[turn])
    form = f"form[action='{action}']"
    required = f'[...document.querySelectorAll("{form} [required]")]'
    names = browser.execute_script(f"return {required}.map(field => field.name)")
    products = browser.attributes(f"{form} [name=product] option", "value")
    answers = ANSWERS | {"product": products and products[-1 - turn % (len(products) - 1)]}
    browser.execute_script(f'document.querySelector("{form} [name=late]")?.click()')
    if browser.texts(f"{form} button"):
        browser.submit(form, **{name: answers[name].format(2 + turn) for name in names})
    else:
        browser.leave_by(lambda: browser.one(f"{form} input").send_keys("hello\n"))
    inspect(browser)


def test_every_link_and_form_works_in_chromium_on_a_phone_and_a_desk(untidy):
    for url, page in untidy.pages.items():
        assert NOT_FOR_A_PAGE.findall(html.unescape(page)) == [] and 'role="alert"' not in page, url

    origin, seen, forms = untidy.console.origin, set(), {}
    waiting = deque([*untidy.entrances(), "/dispute/5"])
    with Browser() as browser:
        browser.flaws = []
        browser.get(untidy.console.link)
        while waiting:
            url = waiting.popleft()
            if shapes_of(url) <= seen:
                continue
            seen |= shapes_of(url)
            browser.get(origin + url)
            inspect(browser)
            waiting += browser.attributes("a[href^='/']", "href")
            for action in browser.attributes("form", "action"):
                forms.setdefault(re.sub(r"\d+|\?.*", "", action), (origin + url, action))
        assert len(seen) > 50 and len(forms) > 12

        # What can be done only once is done to the next outage and dispute at the second width.
        for turn in 0, 1:
            once = {
                "/outage/": (origin + "/outages", f"/outage/{1 + turn}"),
                "/dispute/": (f"{origin}/dispute/{5 + turn}", f"/dispute/{5 + turn}"),
            }
            for url, action in (forms | once).values():
                submit(browser, url, action, turn)
            submit(browser, forms["/mail/"][0], "/undo", turn)
        assert browser.flaws == [] and browser.get_log("browser") == []
