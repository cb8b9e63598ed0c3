"""A year of four periods with an untidy operator, and the site that is published from it."""

import gzip
import json
import shutil
import subprocess
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest

from harness import SOURCE
from harness.browser import Browser
from season import PLAN, Season

TITLE = "Nord & <Süd> Labs"
LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">'
    '<circle cx="4" cy="4" r="3" fill="none" stroke="#1f5fbf" stroke-width="2"/></svg>'
)
REASON = "A <b>label</b> was wrong."
PRIVATE = ["hush", "Secret", "anna", "127.0.0.1:", "sender.example", "198.51.100"]


def close(season, period, day, *args):
    season.lab.clock.set(day)
    season.lab.run("period", "close", period, "--by", "anna", *args)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    with ExitStack() as stack:
        season = Season(stack.enter_context, tmp_path_factory.mktemp("year"))
        lab, products = season.lab, season.products
        season.periods = [
            *season.periods,
            {"name": "Q3", "from": "2026-08-01"},
            {"name": "Q4/26", "from": "2026-11-01"},
        ]
        season.configure()
        close(season, "Q1", "2026-03-20")

        # The names come only after the first closing.
        (lab.path / "logo.svg").write_text(LOGO)
        season.settings |= {"title": TITLE, "logo": "logo.svg", "link": "https://labs.example/"}
        season.settings["awards"] = [{"name": "VBSpam+", "title": "Gold"}]
        products["good"] |= {"title": "Good Gateway", "vendor": "Good <i>Ltd"}
        season.change("hush", title="Secret Filter", vendor="Secret Inc")
        season.change("half", contact="Secret Contact")
        season.serve("2026-05-03", PLAN[1:])
        close(season, "Q2", "2026-06-20")

        products["better"] = products.pop("half") | {"name": "better", "was": "half"}
        season.configure()
        season.serve("2026-08-03", PLAN[3:25])
        outage = ("--from", "2026-08-03", "--to", "2026-08-03", "--reason", "Secret cable")
        lab.clock.set("2026-08-12")
        lab.run("outage", "add", "--product", "list", *outage)
        close(season, "Q3", "2026-09-20")

        del products["list"]
        season.configure()
        season.serve("2026-11-03", PLAN[15:25])
        close(season, "Q4/26", "2026-12-20")

        # Two corrections of closed periods, of which only one is made official.
        lab.run("label", 1, "ham", "--reason", "Secret doubt")
        lab.run("label", 41, "ham", "--reason", "Secret doubt")
        close(season, "Q2", "2026-12-21", "--again", "--reason", REASON)
        lab.run("publish", "--out", lab.path / "www/site", umask=0o077)
        yield lab


@pytest.fixture
def site(year):
    return year.path / "www/site"


def test_every_link_works_and_every_page_fits(site):
    front = (site / "index.html").as_uri()
    found, seen, text, rows = {front}, set(), {}, {}
    with Browser() as browser:
        ask = browser.execute_script
        browser.resize(360)
        while pages := sorted(url for url in found - seen if url.endswith(".html")):
            seen.add(url := pages[0])
            name = url.rpartition("/")[2]
            if name.endswith("_report.html") and "q3" not in name:
                continue  # they link to no other page
            browser.get(url)
            text[name] = browser.text("body")
            rows[name] = browser.texts(".records tbody tr")
            assert ask("return document.documentElement.scrollWidth") <= 360, name
            assert ask("return [...document.images].every(image => image.naturalWidth > 0)"), name
            assert browser.texts("script, i, p.warning b") == []
            for link in ask("return [...document.links].map(link => link.href)"):
                target, _, part = link.partition("#")
                found.add(target)
                assert not part or f'id="{part}"' in (site / target.rpartition("/")[2]).read_text()
        assert browser.get_log("browser") == []
        assert all(url.startswith(site.as_uri()) for url in browser.requests())
    linked = {path.as_uri() for path in site.iterdir() if path.name != "style.css"}
    assert found == linked | {"https://labs.example/"}

    assert "Latest results: Q4/26" in text["index.html"] and TITLE in text["index.html"]
    assert REASON in text["review_q2_full.html"]
    assert "closed again" not in text["review_q1_full.html"]
    assert "Good Gateway" not in text["review_q1_full.html"]
    assert "Good Gateway" in text["review_q2_full.html"]
    assert "At least 99.5 % of spam caught" in text["method.html"]
    assert "by Good <i>Ltd" in text["full_good.html"]
    # The label of Q1 changed after its closing, that of Q2 before it was closed again.
    assert ["Gold" in row for row in rows["full_good.html"]] == [True, True, False, True]
    assert len(rows["full_half.html"]) == 4 and "50.000 %" in rows["full_half.html"][3]
    assert f"Public report by {TITLE} on the period Q3, under" in text["review_q3_full_report.html"]
    assert "Gold" in rows["review_q3_full_report.html"][0]
    assert "title was changed" not in text["review_q2_full.html"]


def test_nothing_private_is_in_any_file(year, site):
    private = year.run("period", "show", "Q3", "full").stdout
    private += year.run("period", "show", "Q3", "partial").stdout
    assert all(word in private for word in ("hush", "Secret Filter", "Secret cable"))
    for name, content in files(site).items():
        assert [
            word for word in [*PRIVATE, str(year.path)] if word in name + content.decode()
        ] == []


def test_figures_are_the_frozen_ones_and_badges_the_labs_own(year, site):
    frozen = year.run("period", "show", "Q2", "full", "--public", "--format", "json").stdout
    assert (site / "review_q2_full.json").read_text() == frozen
    badge = ElementTree.parse(site / "badge_q1_good.svg").getroot()
    assert [line.text for line in badge.findall("{*}text")] == [TITLE, "Gold", "good", "Q1"]
    assert not (site / "badge_q2_good.svg").exists()
    subprocess.run(
        ["sha256sum", "-c", "--strict", "--quiet", "site-digests.txt"], cwd=site, check=True
    )
    assert {path.stat().st_mode & 0o777 for path in site.iterdir()} == {0o644}
    assert site.stat().st_mode & 0o777 == 0o755


def test_only_an_untouched_site_is_replaced(year, site, tmp_path):
    out = shutil.copytree(site, tmp_path / "site")
    (tmp_path / "link").symlink_to(out)
    (out / "index.html").unlink()
    year.run("publish", "--out", tmp_path / "link")
    assert files(out) == files(site)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "site"]
    for name in ("CNAME", "index.html", "site-digests.txt"):
        (out / name).write_text("mine")
        before = files(out)
        year.run("publish", "--out", out, expect=1)
        assert files(out) == before
        (out / name).unlink()
    assert "there already" in year.run("publish", "--out", out, expect=1).stderr


def test_feedback_bears_the_labs_name(year, tmp_path):
    year.run("feedback", "--product", "good", "--period", "Q3", "--out", tmp_path / "bundle")
    readme = next(tmp_path.rglob("README.txt")).read_text()
    assert readme.startswith(f"Private feedback for Good Gateway\nFrom {TITLE}\n")


def test_quarter_against_quarter(year):
    diff = year.json("diff", "Q1", "Q3", "--format", "json")
    better = next(product for product in diff["products"] if product["name"] == "better")
    assert better["a"]["catch_rate"] == pytest.approx(100 * 10 / 19)
    assert better["b"]["catch_rate"] == pytest.approx(100 * 9 / 17)
    assert better["change"] == pytest.approx(100 * (9 / 17 - 10 / 19))
    assert "Changed since: labels" in diff["warnings"][1]
    assert "mail of the two periods differs" in year.run("diff", "Q1", "Q2").stdout
    assert "no gate" in year.run("diff", "Q1", "Q2", "--fail-if-worse", expect=2).stderr


def test_without_a_closed_period_it_says_what_to_do(lab):
    lab.configure()
    assert "period close" in lab.run("publish", "--out", lab.path / "site", expect=1).stderr
    assert not (lab.path / "site").exists()
    lab.configure(link="javascript:alert(1)")
    assert "https://" in lab.run("publish", "--out", lab.path / "site", expect=2).stderr


def unpack(lab, name):
    fixture = SOURCE / "tests/fixtures" / name
    shutil.copy(fixture / "spamlab.conf", lab.conf)
    (lab.path / "store").mkdir(exist_ok=True)
    (lab.path / "store/data.mdb").write_bytes(
        gzip.decompress((fixture / "data.mdb.gz").read_bytes())
    )


def test_a_period_that_the_first_release_closed(lab):
    unpack(lab, "closed-by-1.0.0")
    assert "no lab's name" in lab.run("publish", "--out", lab.path / "site").stderr
    site = files(lab.path / "site")
    assert json.loads(site["review_q1_full.json"])["method"]["version"] == "1.0.0"
    assert b"59.038 to 100.000" in site["full_filter.html"]
    assert b"Certified+" in site["badge_q1_filter.svg"] and b"VB" not in site["badge_q1_filter.svg"]


def test_what_an_earlier_release_froze_and_is_private_now_stays_off_the_site(lab):
    unpack(lab, "closed-by-1.0.0")
    frozen = lab.json("period", "show", "Q1", "full", "--public", "--format", "json")
    lab.run("publish", "--out", lab.path / "site")
    site = files(lab.path / "site")
    assert [name for name in site if b"cut cable" in site[name]] == []
    assert b"accepted an outage." in site["review_q1_full.html"]
    for name in ("review_q1_full.csv", "review_q1_full_report.html"):
        assert name not in site and name.encode() not in site["review_q1_full.html"]
    assert "review_q1_partial.csv" in site  # it held nothing private

    (product,) = frozen["products"]
    assert product["outages"][0]["reason"] == "a cut cable"
    product["outages"][0]["reason"] = None
    for percentile in product["delay"].values():
        percentile["seconds"] = None
    assert json.loads(site["review_q1_full.json"])["products"] == [product]


def test_a_replayed_period_counts_its_erased_mail(lab):
    (lab.path / "list.txt").write_text("192.0.2.1\n")
    product = {"name": "list", "type": "file", "input": "ip", "path": "list.txt", "public": True}
    lab.configure(products=[product])
    with lab.conf.open("a") as conf:
        conf.write('periods = ({ name = "Q1"; from = "2002-08-20"; });\n')
    mail = lab.path / "mail.eml"
    mail.write_text("From: a@b.example\nDate: Thu, 22 Aug 2002 12:00:00 +0000\n\nHello\n")
    lab.run("import", "--category", "spam", mail)
    lab.run("run")
    lab.run("period", "close", "Q1")
    lab.run("prune", "--mail", 1, "--reason", "asked for")
    report = lab.run("report", "partial", "--period", "Q1", "--public").stdout
    assert "erased the content of 1 mail" in report


def test_erasing_withdraws_an_earlier_releases_report_that_quotes_the_mail(lab):
    unpack(lab, "format-2")

    def frozen(form):
        tracks = ("full", "partial")
        return "".join(
            lab.run("period", "show", "march", t, "--format", form).stdout for t in tracks
        )

    figures = frozen("json")
    assert "note 6" in frozen("html")
    lab.run("prune", "--mail", 7, "--reason", "asked for")
    assert "note 6" not in frozen("html") + frozen("text") and "withdrawn" in frozen("text")
    assert frozen("json") == figures
    lab.run("period", "verify", "march")


def test_a_period_of_private_products_is_not_published(lab):
    unpack(lab, "format-2")
    assert "public product" in lab.run("publish", "--out", lab.path / "site", expect=1).stderr
