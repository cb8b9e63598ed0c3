"""A report as text is one screen, with the next step, and no more decimals than the mail gives."""

import re
from contextlib import ExitStack

import pytest

from harness import Lab
from harness.screen import Screen
from labkit.dns import Rbldnsd
from planned import Planned, PlannedFilter, import_plan, planned_list, zone_for

WORDS = ["keen", "twin", "lax"]


def long(word):
    return f"{word} ".ljust(64, "x")


@pytest.fixture(scope="module")
def tidy(tmp_path_factory):
    """keen and twin block 29 of 30 spams, and lax half; keen also blocks 1 of 30 hams."""
    with ExitStack() as stack:
        lab = stack.enter_context(Lab(tmp_path_factory.mktemp("tidy") / "lab"))
        server = stack.enter_context(PlannedFilter(lab.backend_port))
        lab.configure([server.product(word, score_from={"header": "X-Points"}) for word in WORDS])
        plan = [Planned("spam", "keen twin" + " lax" * (n % 2)) for n in range(29)]
        plan += [Planned("spam"), Planned("ham", "keen"), *(Planned("ham") for _ in range(29))]
        for number, mail in enumerate(plan):
            mail.score = 100 * bool(mail.blockers) + number
            if mail.category == "ham":
                mail.more = {"sender": f"a@{number}.example", "ip": f"198.{number + 20}.1.7"}
        import_plan(lab, plan)
        lab.run("run", "--name", "my run")
        yield lab


@pytest.fixture(scope="module")
def worst(tmp_path_factory):
    """The longest names, a long note, spam and ham of different days, and an outage for each."""
    with ExitStack() as stack:
        lab = stack.enter_context(Lab(tmp_path_factory.mktemp("worst") / "lab"))
        server = stack.enter_context(PlannedFilter(lab.backend_port))
        lists = stack.enter_context(Rbldnsd(domains=zone_for(WORDS)))
        more = {"title": long("title")}
        products = [server.product(long(word), word, **more) for word in ("keen", "lax", "none")]
        products += [
            planned_list(lists, long("domains"), 2, **more),
            planned_list(lists, long("friends"), 4, allowlist=True, **more),
            lists.product(long("ips"), "ip", test_listed=False, public=True, **more),
        ]
        lab.configure(products, note="A long note. " * 200)
        spam = [
            Planned(kind, "keen", day=20) for kind in ["spam"] * 3 + ["unwanted"] for _ in range(8)
        ]
        ham = [Planned(kind, "lax") for kind in ("ham", "newsletter") for _ in range(15)]
        import_plan(lab, [*spam, *ham, Planned("unwanted", day=20), Planned(None)])
        lab.clock.set("2026-03-24")
        lab.run("run", "--name", long("whole"), "--limit", 2)
        lab.clock.set("2026-03-25")
        for product in products:
            times = ("--from", "2026-03-24", "--to", "2026-03-24")
            lab.run("outage", "add", "--product", product["name"], *times, "--reason", "cut " * 50)
        lab.run("run", "--name", long("whole"))
        lab.run("run", "--name", long("begun"), "--limit", 5)
        yield lab


def test_a_screen_has_the_finding_the_ranking_its_limits_and_one_step(tidy):
    screen, report = Screen(tidy, "full"), tidy.json("report", "full")
    screen.check(report)
    parts = [report["finding"], "Ranking", "What limits this", "Next step"]
    assert sorted(parts, key=screen.text.index) == parts
    assert not re.search("award|digest|green|VBSpam", screen.text, re.IGNORECASE)
    assert screen.codes == ["too_little_ham"]


def test_the_next_step_speaks_of_the_same_mail(tidy):
    scope = ["--run", "my run", "--feed", "test"]
    screen = Screen(tidy, "full", *scope)
    assert screen.command == ["diff", "twin", "keen", *scope] and "in the feed test" in screen.text
    assert "cannot be told apart" in tidy.run(*screen.command).stdout
    too_little_to_tune = Screen(tidy, "full", "--product", "lax")
    assert too_little_to_tune.command == ["list", "--misjudged", "--product", "lax"]


def test_the_next_steps_lead_to_a_whole_result(lab, start):
    def step(*options):
        return Screen(lab, "full", *options).command

    server = start(
        PlannedFilter(lab.backend_port, rcpt=lambda _: "451 4.3.0 Down" if is_down else None)
    )
    lab.configure([server.product("it", retries=0)])
    import_plan(lab, [Planned("spam", "it", feed="traps"), Planned("ham"), Planned("ham")])
    is_down = True
    lab.run("run", "--limit", 1, expect=None)
    assert step() == ["run", "--name", "default"]
    lab.run(*step(), expect=None)
    is_down = False
    assert step() == ["run", "--name", "default", "--redo", "undelivered"]
    lab.run(*step())
    assert lab.report("full")["it"]["reliable"] and step("--feed", "traps") == ["report", "full"]
    import_plan(lab, [Planned("spam")])
    assert step() == ["run", "--name", "default"]


def test_a_period_that_was_closed_without_lists_leads_to_them(lab, start):
    lists = start(Rbldnsd(domains=zone_for(WORDS)))
    filters = start(PlannedFilter(lab.backend_port))
    lab.configure([filters.product("it"), planned_list(lists, "list", 2)])
    with lab.conf.open("a") as conf:
        conf.write('periods = ( { name = "P"; from = "2026-03-01"; to = "2026-03-02"; } );\n')
    import_plan(lab, [Planned("spam", "it keen"), Planned("ham"), Planned("ham", day=3)])
    lab.run("run", "--name", "filters", "--product", "it")
    lab.run("period", "close", "P", "--run", "filters", "--force")
    lab.run("run", "--name", "lists", "--product", "list")
    (product,) = lab.json(*Screen(lab, "partial", "--period", "P").command)["products"]
    assert (product["name"], product["trials"]) == ("list", 2)


def test_awards_come_with_a_public_report_or_with_all(tidy):
    public = Screen(tidy, "full", "--public")
    public.check(tidy.json("report", "full", "--public"))
    assert "Award" in public.text and "not a certification" in public.text
    assert "Next step" not in public.text
    whole = tidy.run("report", "full", "--all").stdout
    assert all(part in whole for part in ("Award", "Delay", "Outcomes", "Rules digest"))


def test_only_official_results_have_three_decimals(tidy):
    assert "2. keen 97 % 3 % 80 82 to 100 0 to 18 " in Screen(tidy, "full").text
    assert "2. keen 96.667 % 3.333 % 80.000 " in Screen(tidy, "full", "--public").text
    for command in ["diff", "keen", "lax"], ["tune", "--product", "keen"], ["combine", "keen lax"]:
        text = tidy.run(*command).stdout
        assert "97 %" in text and not re.search(r"\.\d+ (%|to|points)", text), command


@pytest.mark.parametrize("track", ["full", "partial"])
@pytest.mark.parametrize(
    "options", [[], ["--run", long("whole")], ["--run", long("whole"), "--public"]]
)
def test_the_worst_lab_fits_too(worst, track, options):
    screen, report = Screen(worst, track, *options), worst.json("report", track, *options)
    screen.check(report)
    assert len(report["products"]) == 3 and "and the lab's note" in screen.text
    if options and track == "full":
        assert not all(control["passed"] for control in report["fairness"])
