"""The figures of both tracks' reports, against ones worked out here from a seeded plan."""

import csv
import io
import itertools
import os
import pty
import random
from contextlib import ExitStack

import pytest
from pytest import approx
from scipy import stats

from harness import Lab
from labkit.dns import Rbldnsd
from planned import Planned, PlannedFilter, checked_report, import_plan, planned_list, zone_for
from test_statistics import clopper_pearson, mcnemar

# The chances of blocking spam, and of blocking legitimate mail.
SKILLS = {"good": (0.97, 0.02), "twin": (0.95, 0.03), "poor": (0.6, 0.3), "secret": (0.8, 0.1)}
CATEGORIES = {"ham": 70, "newsletter": 20, "spam": 60, "unwanted": 20, "phishing": 10}
SPAM = ("spam", "unwanted", "phishing")


def seeded_plan():
    chance = random.Random(3)
    return [
        Planned(
            category,
            " ".join(
                w for w, skill in SKILLS.items() if chance.random() < skill[category not in SPAM]
            ),
            score=round(chance.gauss(6 if category in SPAM else 1, 2)),
            day=chance.randint(1, 14),
            feed=chance.choice(["north", "south"]),
            more={"sender": f"{category}-{n}@sender.example", "subject": "Confidential"},
        )
        for category, count in CATEGORIES.items()
        for n in range(count)
    ]


PLAN = seeded_plan()


def count(mails, word, *categories):
    chosen = [mail for mail in mails if mail.category in categories]
    return len(chosen), sum(mail.blocked_by(word) for mail in chosen)


def scores(mails, word):
    ham, fp = count(mails, word, "ham")
    news, nfp = count(mails, word, "newsletter")
    spam, caught = count(mails, word, "spam", "phishing")
    unwanted, unwanted_caught = count(mails, word, "unwanted")
    catch = 100 * (caught + 0.2 * unwanted_caught) / (spam + 0.2 * unwanted)
    wrong = 100 * (fp + 0.2 * min(nfp, 0.2 * news)) / (ham + 0.2 * news)
    return approx([catch, wrong, catch - 5 * wrong])


def reported_scores(part):
    return [float(part[key]) for key in ("catch_rate", "fp_rate", "final_score")]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with ExitStack() as stack:
        lab = stack.enter_context(Lab(tmp_path_factory.mktemp("world") / "lab"))
        server = stack.enter_context(PlannedFilter(lab.backend_port))
        lists = stack.enter_context(Rbldnsd(domains=zone_for(SKILLS)))
        lab.products = [
            server.product(
                w, public=w != "secret", score_from={"header": "X-Points"}, contact="a@v.example"
            )
            for w in SKILLS
        ]
        lab.products += [
            planned_list(lists, f"{w}-list", code, public=w != "secret")
            for code, w in enumerate(SKILLS, 2)
        ]
        halves = [
            {"name": w, "listed": [f"127.0.0.{code}"]} for code, w in [(2, "good"), (4, "poor")]
        ]
        lab.products += [
            lists.product("both", "host", sublists=halves, test_listed=False, public=True),
            planned_list(lists, "friends", 4, allowlist=True),
        ]
        lab.configure(lab.products, note="A note for all readers.")
        import_plan(lab, PLAN)
        lab.run("run")
        yield lab


@pytest.fixture(scope="module")
def full(world):
    return checked_report(world, "full")


@pytest.fixture(scope="module")
def partial(world):
    return checked_report(world, "partial")


@pytest.mark.parametrize("word", SKILLS)
def test_scores_overall_by_feed_and_by_category(full, partial, word):
    for product in full["products"][word], partial["products"][f"{word}-list"]:
        assert sum(product["outcomes"].values()) == product["trials"] == len(PLAN)
        assert reported_scores(product) == scores(PLAN, word)
        for feed in "north", "south":
            mails = [mail for mail in PLAN if mail.feed == feed]
            assert reported_scores(product["feeds"][feed]) == scores(mails, word)
        for category in CATEGORIES:
            total, blocked = count(PLAN, word, *(SPAM if category == "spam" else [category]))
            assert product["categories"][category] == {"total": total, "blocked": blocked}
            low, high = product["blocked_rates"][category]["interval"]
            plain = clopper_pearson(blocked, total)
            if product["name"] == word:
                assert [low, high] == approx(plain)
            else:  # one listed domain is behind all that a list blocks
                assert high - low > plain[1] - plain[0]
        missed = [i for i, m in enumerate(PLAN, 1) if m.category in SPAM and not m.blocked_by(word)]
        assert product["misjudged"]["spam"] == {"count": len(missed), "ids": missed}


def test_products_are_ranked_by_final_score(full):
    products = list(full["products"].values())
    assert [product["rank"] for product in products] == [1, 2, 3, 4]
    assert products == sorted(products, key=lambda product: -product["final_score"])


def test_dates_choose_mail_by_arrival(world, full):
    chosen = checked_report(world, "full", "--from", "2026-03-03", "--to", "9 March 2026")
    mails = [mail for mail in PLAN if 3 <= mail.day <= 9]
    assert chosen["mail"]["scored"] == len(mails)
    assert reported_scores(chosen["products"]["poor"]) == scores(mails, "poor")
    assert chosen["products"]["poor"]["days"] == full["products"]["poor"]["days"][2:9]


def test_pairs_are_tested_by_mcnemar_and_holm(full):
    tests = []
    for pair, side in itertools.product(full["comparisons"], ("spam", "legitimate")):
        is_spam = side == "spam"
        right = [
            (mail.blocked_by(pair["a"]) == is_spam, mail.blocked_by(pair["b"]) == is_spam)
            for mail in PLAN
            if (mail.category in SPAM) == is_spam
        ]
        only = right.count((True, False)), right.count((False, True))
        assert (pair[side]["only_a_right"], pair[side]["only_b_right"]) == only
        assert pair[side]["p"] == approx(mcnemar(*only))
        tests.append(pair[side])
    tests.sort(key=lambda test: test["p"])
    steps = (min(1, test["p"] * (12 - i)) for i, test in enumerate(tests))
    assert [test["adjusted_p"] for test in tests] == approx(list(itertools.accumulate(steps, max)))
    texts = [pair["text"] for pair in full["comparisons"]]
    assert "good catches more spam than poor and blocks less legitimate mail." in texts
    assert texts[0].endswith("cannot be told apart on this mail.")


def test_the_roc_area_is_mann_and_whitneys(full):
    spam = [mail.score for mail in PLAN if mail.category in SPAM]
    ham = [mail.score for mail in PLAN if mail.category not in SPAM]
    roc = full["products"]["good"]["roc"]
    above = stats.mannwhitneyu(ham, spam).statistic / len(spam) / len(ham)
    assert roc["one_minus_auc"] == approx(100 * above)


def test_the_best_threshold_is_chosen_on_earlier_mail_and_judged_on_later(full):
    earlier, later = [], []
    for is_spam in True, False:
        side = sorted((m for m in PLAN if (m.category in SPAM) == is_spam), key=lambda m: m.day)
        earlier += side[: len(side) // 2]
        later += side[len(side) // 2 :]

    def at(threshold, mails):
        return scores([Planned(m.category, "it" * (m.score >= threshold)) for m in mails], "it")

    thresholds = sorted({mail.score for mail in earlier}, reverse=True)
    best = max(thresholds, key=lambda t: at(t, earlier).expected[2])
    advice = full["products"]["good"]["roc"]["best"]
    assert (advice["threshold"], advice["judged_on"]) == (best, len(later))
    assert reported_scores(advice) == at(best, later)
    assert reported_scores(advice["before"]) == scores(later, "good") and not advice["gain"]


def test_lists_of_hosts_and_of_domains_are_compared_as_one_group(partial):
    caught = {
        f"{word}-list": {i for i, m in enumerate(PLAN) if m.category in SPAM and m.blocked_by(word)}
        for word in SKILLS
    }
    caught["both"] = caught["good-list"] | caught["poor-list"]
    group = partial["groups"]["domain"]
    assert len(group["overlaps"]) == len(group["comparisons"]) == 10
    for pair in group["overlaps"]:
        assert pair["both"]["spam"] == len(caught[pair["a"]] & caught[pair["b"]])
    covered = set()
    for step in group["gains"]:
        name = step["product"]
        assert step["adds"]["spam"] == len(caught[name] - covered)
        covered |= caught[name]
        assert step["together"]["spam"] == len(covered)
        others = set().union(*(mails for other, mails in caught.items() if other != name))
        assert partial["products"][name]["alone"]["spam"] == len(caught[name] - others)
    assert "host" not in partial["groups"]


def test_sublists_allowlists_and_items(partial):
    products = partial["products"]
    assert products["both"]["sublists"]["poor"] == {
        "spam": count(PLAN, "poor", *SPAM)[1],
        "legitimate": count(PLAN, "poor", "ham", "newsletter")[1],
    }
    assert products["friends"]["vouched"]["ham"] == count(PLAN, "poor", "ham")[1]
    assert products["friends"]["rank"] is None
    assert products["poor-list"]["items"]["spam"]["answered"] == len(SKILLS) + 1
    assert [item["item"] for item in products["poor-list"]["costly_items"]] == ["poor.example"]


def test_no_items_leaves_out_only_the_items(world, partial):
    for name, product in checked_report(world, "partial", "--no-items")["products"].items():
        whole = partial["products"][name]
        assert product == {
            k: v for k, v in whole.items() if k not in ("items", "costly_items", "catches")
        }


@pytest.mark.parametrize("track", ["full", "partial"])
def test_a_public_report_is_that_of_a_lab_without_the_private_product(world, track):
    def reports():
        return [
            world.run("report", track, "--all", "--public", "--format", form).stdout
            for form in ("text", "json", "csv", "html")
        ] + [
            world.run("report", track, short, "--rules", "2010").stdout
            for short in ("--summary", "--public")
        ]

    with_it = reports()
    settings = world.conf.read_text()
    world.configure([p for p in world.products if p["public"]], note="A note for all readers.")
    without_it = reports()
    world.conf.write_text(settings)
    assert with_it == without_it
    for text in with_it:
        assert "good" in text
        assert not any(word in text for word in ("secret", "Confidential", ".example"))
    checked_report(world, track, "--public")


def test_a_vendors_report_names_no_other_product(world):
    for form in "--format=text", "--all", "--format=json", "--format=html":
        text = world.run("report", "full", "--product", "SECRET", form).stdout
        assert "secret" in text
        assert not any(word in text for word in ("twin", "poor", "Confidential", "all readers"))
    assert "no full product" in world.run("report", "full", "--product", "both", expect=2).stderr


@pytest.mark.parametrize("track", ["full", "partial"])
def test_csv_holds_the_same_figures(world, track, request):
    text = world.run("report", track, "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    products = request.getfixturevalue(track)["products"]
    assert text.startswith("\ufeff") and len(rows) == 3 * len(products)
    for row in rows:
        assert None not in row and None not in row.values()
        product = products[row["product"]]
        part = product["feeds"][row["feed"]] if row["feed"] else product
        if row["product"] == "friends":
            assert (row["final_score"], part["final_score"]) == ("", None)
        else:
            assert reported_scores(row) == approx(reported_scores(part))


def test_text_has_colour_only_on_a_terminal_that_wants_it(world):
    def on_terminal(**env):
        master, slave = pty.openpty()
        world.spawn(
            "report", "full", "--summary", env={"TERM": "xterm"} | env,
            preexec_fn=lambda: os.dup2(slave, 1),
        ).wait()  # fmt: skip
        os.close(slave)
        with open(master, "rb", buffering=0) as terminal:
            return terminal.read(65536)

    assert b"\x1b[" in on_terminal(NO_COLOR="")
    assert b"\x1b" not in on_terminal(NO_COLOR="1")
    text = world.run("report", "full", "--all").stdout
    assert "\x1b" not in text and "not a certification by Virus Bulletin" in text
    assert "A note for all readers." in text


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["both"], "use full or partial"),
        (["full", "--format", "pdf"], "unknown format"),
        (["full", "--rules", "3.0"], "unknown rules"),
        (["full", "--period", "Q9"], "Q9"),
        (["full", "--from", "2026-03-09", "--to", "2026-03-01"], "--to must be after --from"),
        (["full", "--summary", "--format", "csv"], "--summary is text or html"),
    ],
)
def test_bad_usage_is_named(world, args, message):
    done = world.run("report", *args, expect=2)
    assert message in done.stderr and not done.stdout


def test_diff_of_two_products(world):
    pair = world.json("diff", "good", "poor")["pairs"][0]
    differ = [i for i, m in enumerate(PLAN, 1) if m.blocked_by("good") != m.blocked_by("poor")]
    assert [change["id"] for change in pair["changed"]] == differ and pair["worse"]
    rows = list(
        csv.reader(io.StringIO(world.run("diff", "good", "poor", "--format", "csv").stdout))
    )
    assert [int(row[2]) for row in rows[1:]] == differ
    assert "significantly worse" in world.run("diff", "good", "poor").stdout
    assert "too few" in world.run("diff", "good-list", "poor-list", "--fail-if-worse").stdout
    world.run("diff", "poor", "good", "--fail-if-worse")
    world.run("diff", "--product", "good", "--product", "twin", "--fail-if-worse")


def test_diff_refuses_what_cannot_be_compared(world):
    assert "never compared" in world.run("diff", "good", "good-list", expect=2).stderr
    assert "--track" in world.run("diff", "default", "default", expect=2).stderr
    assert "allowlist" in world.run("diff", "friends", "good-list", expect=1).stderr
    assert "good" in world.run("diff", "twin", "goood", expect=2).stderr
    assert "two runs or two products" in world.run("diff", "default", expect=2).stderr
