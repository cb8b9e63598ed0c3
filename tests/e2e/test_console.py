"""Each job of the console, done in Chromium."""

import random
import re
import select
import socket
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from selenium.webdriver.common.keys import Keys

from harness import Lab, make_mail, wait_until
from harness.browser import Browser
from harness.console import Console, rows_in
from harness.live import Live
from labkit.dns import Rbldnsd
from planned import Planned, PlannedFilter, import_plan, planned_list, zone_for

MARKUP = "\"'></title></pre><img id=let-in src=x onerror=alert(1)>"
PERIODS = 'periods = ( { name = "march"; from = "2026-03-01"; to = "2026-03-10"; } );\n'
WORDS = ["one", "two", "three"]


@pytest.fixture(scope="module")
def chromium():
    with Browser() as browser:
        yield browser


@pytest.fixture
def visit(chromium):
    """visit(console) opens its link. In the end nothing may have gone wrong, or elsewhere."""
    origins = []

    def open_link(console):
        origins.append(console.origin + "/")
        chromium.get(console.link)
        return chromium

    chromium.forget()
    chromium.resize(1280)
    yield open_link
    assert chromium.get_log("browser") == []
    assert all(url.startswith(tuple(origins)) for url in chromium.requests())


def random_plan():
    chance = random.Random(18)
    plan = []
    for number in range(90):
        category = ["spam", "ham", "phishing", "newsletter", "spam", None][number % 6]
        rate = 0.7 if category in ("spam", "phishing") else 0.2
        blockers = " ".join(word for word in WORDS if chance.random() < rate)
        words = " ".join(f"{chance.getrandbits(24):x}" for _ in range(30))
        more = {"subject": f"Number {number}", "body": words + "\n", "ip": f"198.51.100.{number}"}
        score = round(chance.random() * 5 + 5 * ("one" in blockers), 1)
        plan.append(Planned(category, blockers, score, 2 + number % 14, f"f{number % 4}", more))
    return plan


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    """A lab with two runs of both tracks, and its console. No test changes it."""
    with ExitStack() as stack:
        lab = stack.enter_context(Lab(tmp_path_factory.mktemp("tested") / "lab"))
        server = stack.enter_context(PlannedFilter(lab.backend_port))
        lists = stack.enter_context(Rbldnsd(domains=zone_for(WORDS)))
        marks = {"score_from": {"header": "X-Points"}, "rules_from": {"header": "X-Verdicts"}}
        products = [server.product(f"{word} & co", word, **marks) for word in WORDS]
        products += [
            planned_list(lists, f"list {word}", code, sublists=[{"name": "even", "mask": 2}])
            for code, word in enumerate(WORDS, 2)
        ]
        lab.configure(products)
        lab.conf.write_text(lab.conf.read_text() + PERIODS)
        import_plan(lab, random_plan())
        lab.run("run", "--name", "first", "--product", "one & co")
        lab.run("run", "--name", "second")
        lab.run("exclude", 3)
        console = Console(lab).log_in()
        yield lab, console
        console.process.stop()


def listed_by_command(lab, url):
    terms = parse_qsl(urlsplit(url).query)
    options = [f"--{key}" if value == "yes" else f"--{key}={value}" for key, value in terms]
    return sorted({trial["id"] for trial in lab.trials(*options)}, reverse=True)


def test_from_a_figure_to_a_mail_and_its_evidence(tested, visit):
    lab, console = tested
    browser = visit(console)
    assert browser.current_url == console.origin + "/"
    assert all(name in browser.text() for name in ("first", "second", "f3", "march", "list two"))
    for track, result in zip(("full", "partial"), browser.texts(".result"), strict=True):
        lead = re.search(r"\n\n([^.]+\.)", lab.run("report", track).stdout)[1]
        assert " ".join(lead.split()) in result and "Next step" in result
    assert len(browser.texts(".result svg")) == 2
    browser.press("2")
    assert "list one" not in browser.text("main > section")
    browser.submit("form.search", period="march")
    assert browser.current_url.endswith("/report/full?period=march")
    link = browser.one("a[href*='product=two'][href*='category=spam'][href*=misjudged]")
    wrong = listed_by_command(lab, link.get_attribute("href"))
    browser.leave_by(link.click)
    browser.type("jjk")
    browser.press(Keys.ENTER)
    assert f"/mail/{wrong[0]}?" in browser.current_url
    assert re.search("passed [a-z &,]*two & co", browser.text(".verdicts"))
    assert "X-Verdicts" in browser.text(
        ".evidence details ~ details"
    ) and "http://fine.example/" in browser.text(".content")
    browser.press("j")
    assert browser.title == f"Mail {wrong[1]} - spamlab"
    browser.press("b")
    assert browser.title == f"Mail {wrong[0]} - spamlab"


def test_two_products_or_runs_are_compared_but_never_two_tracks(tested, visit):
    lab, console = tested
    browser = visit(console)
    browser.press("4")
    assert browser.texts("[name=a] option") == [f"{word} & co" for word in WORDS]
    browser.submit("form.search", a="one & co", b="two & co")
    assert "one & co (A) against two & co (B)" in browser.texts("h2")
    worse = browser.one("td a[href*=passed-by]")
    count = worse.text
    browser.leave_by(worse.click)
    assert browser.text(".count").split()[0] == count
    rows = [
        row
        for row in rows_in(console.page("/compare?a=one+%26+co&b=three+%26+co"))
        if "B is" in row
    ]
    (pair,) = lab.json("diff", "one & co", "three & co")["pairs"]
    assert len(rows) == len(pair["changed"]) > 20
    assert all(row["Subject and sender"].text.startswith("Number ") for row in rows)
    assert "changed verdict" in console.page("/compare?a=first&b=second&run=second")
    assert console.ask("/compare?a=one+%26+co&b=list+one").status == 400
    assert console.ask("/mails?blocked-by=one+%26+co&passed-by=list+one").status == 400


def test_a_threshold_is_tried(tested, visit):
    lab, console = tested
    browser = visit(console)
    browser.press("5")
    assert browser.texts("[name=product] option") == [f"{word} & co" for word in WORDS]
    browser.submit("form.search", product="one & co", threshold="7.3")
    assert browser.text("main > .document + * p").startswith("With a threshold of 7.3,")
    text = lab.run("tune", "--product", "one & co", "--threshold", "7.3").stdout
    (figures,) = re.findall(r"^ *7\.3 .*", text, re.MULTILINE)
    (row,) = [row for row in browser.texts("tr") if row.startswith("7.3")]
    assert "".join(row.split()) == "".join(figures.split())


def test_search_and_paging(tested, visit):
    _, console = tested
    browser = visit(console)
    browser.press("7")
    first = browser.texts(".when small")
    browser.press("]")
    assert first + browser.texts(".when small") == [f"mail {n}" for n in range(90, 0, -1)]
    second = browser.texts(".when small")
    browser.follow("mail 17")
    browser.press("l")
    assert browser.texts(".when small") == second
    browser.press("[")
    assert browser.texts(".when small") == first
    browser.press("/number 8" + Keys.ENTER)
    assert browser.text(".count") == "11 mails"
    browser.type("f")
    browser.submit("form.search", ip="198.51.100.80/30", category="spam")
    assert sorted(browser.texts(".what")) == ["Number 80", "Number 82"]
    browser.submit("form.search", category="")
    assert browser.text(".count") == "4 mails"
    assert console.found("/mails?text=77")[0] == 77


def test_a_whole_from_is_found_and_a_long_one_keeps_its_address(lab):
    senders = '"Robin Hood" <robin@wood.example>', "Robin " * 80 + "<robin@town.example>"
    lab.import_mails([make_mail(headers={"From": sender}) for sender in senders])
    console = Console(lab).log_in()
    for typed in senders[0], "robin hood <Robin@wood.example>", "<robin@wood.example>":
        assert console.found("/mails?" + urlencode({"text": typed})) == [1]
    assert "… <bdi>robin@town.example</bdi>" in console.page("/mail/2")


def labels(lab):
    return [",".join(m["categories"]) + "!" * m["excluded"] for m in lab.trials("--mails")]


def test_review_by_keyboard_with_undo(lab, visit):
    campaign = "Claim the prize that waits for you at our office before the end of this week.\n"
    other = "Minutes of the meeting on the new roof, with the builder's three offers.\n"
    lab.import_mails([make_mail("Prize", campaign) for _ in range(3)], None)
    lab.import_mails([make_mail("Roof", other)], None)
    browser = visit(Console(lab, "--by", "anna"))
    browser.follow("2 doubtful labels")
    assert "1 of 2" in browser.text(".pager") and "3 undecided" in browser.text(".labels")
    browser.type("wsome sham" + Keys.ENTER)
    browser.press("p")
    assert labels(lab) == ["spam,phishing"] * 3 + [""]
    assert "by anna: some sham" in lab.run("explain", 2).stdout
    browser.press("b")
    assert "decided already" in browser.text(".warning") and not browser.texts("[name=whole]")
    browser.press("j")
    browser.press("x")
    assert labels(lab)[3] == "!" and "That was the last" in browser.text()
    browser.press("z")
    assert browser.text(".mail h1") == "Roof"
    browser.press("z")
    assert labels(lab) == [""] * 4
    browser.type("c")
    browser.press("s")
    assert labels(lab) == ["spam", "", "", ""]

    browser.press("8")
    browser.follow("Prize")
    browser.press("u")
    assert labels(lab) == ["spam", "spam,unwanted", "spam,unwanted", ""]
    browser.one("[name=overrule]").click()
    browser.press("u")
    assert labels(lab) == ["spam,unwanted"] * 3 + [""]


def test_a_decision_and_its_undo_hold_to_the_mail_that_was_shown(lab, visit):
    lab.import_mails([make_mail(subject) for subject in ("First", "Second", "Third")], None)
    console = Console(lab).log_in()
    browser = visit(console)
    browser.press("9")
    browser.press("h")
    # The second click of a double click, which has landed on the next page.
    assert not browser.execute_script(
        "return document.querySelector('.decide [value=ham]').dispatchEvent("
        "new MouseEvent('click', {detail: 2, bubbles: true, cancelable: true}))"
    )
    browser.press("9")
    assert labels(lab) == ["ham", "", ""] and "undo mail 1" in browser.text(".undo")
    browser.press("z")
    assert browser.text(".mail h1") == "First" and labels(lab) == ["", "", ""]
    assert console.post("/undo", back="/mail/1").headers["Location"] == "/mail/1"
    assert "There is nothing left to undo." in console.page("/mail/1")


def test_undo_takes_back_only_what_the_console_did(lab):
    lab.import_mails([make_mail(), make_mail()])
    console = Console(lab).log_in()
    assert console.post("/mail/1", label="spam").status == 303
    lab.run("label", 2, "spam")
    assert console.post("/undo").status == 303 and labels(lab) == ["ham", "spam"]

    assert console.post("/mail/1", label="spam").status == 303
    lab.run("label", 1, "newsletter")
    assert console.post("/undo").status == 409
    assert console.post("/mail/1", label="tasty").status == 400
    assert labels(lab) == ["newsletter", "spam"]


def test_disputes_and_outages_are_recorded_without_scripts(lab, start, visit):
    lab.configure([start(PlannedFilter(lab.backend_port)).product("acme")])
    lab.conf.write_text(lab.conf.read_text() + PERIODS)
    import_plan(lab, [Planned("ham", "acme")])
    lab.run("run")
    console = Console(lab, "--by", "anna")
    browser = visit(console)
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/console.js"]})
    browser.get(console.origin + "/mail/1")
    browser.submit("[action='/disputes']", product="acme", reason=MARKUP)
    assert "tick the box" in browser.text("[action='/disputes'] .problem")
    browser.one("[name=late]").click()
    browser.submit("[action='/disputes']")
    browser.follow("dispute 1")
    assert re.search("ham Mail 1.*marked acme", browser.text(".mail"), re.DOTALL)
    browser.submit("main form", ruling="spam", reason="forged")
    (dispute,) = lab.json_lines("dispute", "list", "--format", "json")
    assert (dispute["state"], dispute["claim"], labels(lab)) == ("accepted", MARKUP, ["spam"])

    assert "is the ruling of" in console.log_in().page("/mail/1")
    assert "overrules dispute 1" in lab.run("label", 1, "ham").stderr
    assert "decided again since" in console.page("/dispute/1")

    browser.follow("Outages")
    times = {"from": "2026-03-02 08:00", "to": "2099-03-02 11:00"}  # it covers the trial
    browser.submit("[action='/outages']", product="acme", reason="power cut", **times | {"to": "x"})
    assert '"x"' in browser.text("label:has([name=to]) + .problem")
    browser.submit("[action='/outages']", to=times["to"])
    browser.submit("[action='/outages']", product="acme", reason="power cut", **times)
    assert browser.text(".problem") == "That outage is accepted already."
    browser.submit("[action='/outage/1']", reason="a wrong day")
    assert browser.find_element("css selector", "select[name=product]").get_attribute("required")
    browser.submit("[action='/outages']", product="all products", reason="flood", **times)
    assert re.search("acme.*flood", lab.run("outage", "list").stdout)
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
    assert re.search("anna: power cut.*anna: a wrong day", lab.run("outage", "list").stdout)


def test_the_overview_follows_a_live_test(lab, fake_filter, visit):
    live = Live(lab, fake_filter())
    live.configure()
    browser = visit(Console(lab))
    assert "spamlab import" in browser.text(".steps")
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/progress"]})
    live.serve()
    live.send()
    wait_until(lambda: browser.texts(".stale"), "the note that the page is stale")
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
    wait_until(lambda: browser.texts("a[href='/mails?feed=traps']") == ["1"], "the new mail")
    assert "running" in browser.text("[data-live]") and not browser.texts(".stale, .steps")


HOSTILE = """<html><head><base href="URL/base"><meta http-equiv="refresh" content="0;url=URL/r">
<link rel="stylesheet" href="URL/css"><link rel="preconnect" href="URL"><link rel="prefetch"
href="URL/p"><style>@import "URL/import"; body { background: url(URL/bg) } p { color: rgb(1, 2, 3) }
@font-face { font-family: f; src: url(URL/font) } * { font-family: f }</style>
<script>document.write("ran"); fetch("URL/script")</script><script src="URL/js"></script></head>
<body onload="top.location = 'URL/top'" background="URL/body"><p>Dear customer</p>
<a href="URL/link" target="_top" ping="URL/ping">Log in</a><a href="javascript:alert(1)">x</a>
<img src="URL/pixel" srcset="URL/set 1x" onerror="alert(1)"><img src="/mail/1"><img src="cid:logo">
<form action="URL/form"><input name="password" autofocus><button>Send</button></form>
<iframe src="URL/frame"></iframe><object data="URL/object"></object><embed src="URL/embed">
<video src="URL/video" poster="URL/poster" autoplay></video><svg><image href="URL/svg"/></svg>"""
GIF = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


def hostile_mail(url):
    parts = [
        "Content-Type: text/html\n\n" + HOSTILE.replace("URL", url),
        f"Content-Type: image/gif\nContent-ID: <logo>\nContent-Transfer-Encoding: base64\n\n{GIF}",
        'Content-Type: application/zip\nContent-Disposition: attachment; filename="<i>.zip"\n\nx',
    ]
    body = "".join(f"--b\n{part}\n" for part in parts) + "--b--\n"
    fields = {"Content-Type": "multipart/mixed; boundary=b", "Reply-To": MARKUP}
    return make_mail(MARKUP, body, headers=fields | {"From": f"{MARKUP} <a@sender.example>"})


def test_nothing_in_a_mail_runs_loads_or_can_be_followed(lab, start, visit):
    spy = start(socket.create_server(("127.0.0.1", 0)))
    url = f"http://127.0.0.1:{spy.getsockname()[1]}"
    lab.import_mails([hostile_mail(url)], None, feed=MARKUP)
    console = Console(lab)
    browser = visit(console)
    for path in "/", "/mails", "/campaigns", "/review", "/mail/1":
        browser.get(console.origin + path)
        assert MARKUP in browser.text() and browser.texts("#let-in, img, a[href^=http]") == []
    assert f"{url}/link" in browser.text(".content") and "<i>.zip" in browser.text(".content")

    frame = browser.one("iframe")
    assert frame.get_attribute("sandbox") == "allow-same-origin"
    browser.switch_to.frame(frame)
    assert "Dear customer" in browser.one("body").text and "ran" not in browser.one("body").text
    assert browser.one("p").value_of_css_property("color") == "rgba(1, 2, 3, 1)"
    assert browser.one("img[src]").get_property("naturalWidth") == 1
    for selector in "a", "button":
        browser.one(selector).click()
    browser.switch_to.default_content()
    assert browser.current_url == console.origin + "/mail/1"

    browser.get(console.origin + "/mail/1/html")
    assert "Dear customer" in browser.one("body").text
    assert select.select([spy], [], [], 0.3)[0] == []


def test_a_mail_is_readable_at_once(lab, visit):
    pixel = f'<img src=//a.test/p width=1 style="height:auto" alt="{"word " * 300}">'
    pages = [
        ("utf-8", f"<img src=//a.test/offer.png>{pixel}<p>Hello</p>{'<br>' * 60}end".encode()),
        ("utf-8", b"<p style='color:#fff'>White on white</p>"),
        ("no-such-set", "<meta charset=big5><p>免費試用</p>".encode("big5")),
    ]
    head = "From: a@sender.example\nContent-Type: text/html; charset={}\n\n"
    lab.import_mails([head.format(charset).encode() + page for charset, page in pages])
    console = Console(lab).log_in()
    browser = visit(console)
    assert "免費試用" in console.page("/mail/3/html")

    browser.get(console.origin + "/mail/2")
    assert browser.one("#blank").is_displayed() and "White on white" in browser.one(".content").text

    browser.get(console.origin + "/mail/1")
    assert not browser.one("#blank").is_displayed()
    browser.switch_to.frame(browser.one("iframe"))
    assert min(browser.one("img").size.values()) >= 20 and browser.one("p").location["y"] < 100
    assert browser.execute_script(
        "return 1000 < innerHeight && innerHeight - document.body.scrollHeight < 50"
    )
    browser.one("p").click()
    browser.switch_to.default_content()
    browser.press("s")
    assert labels(lab)[0] == "spam"
