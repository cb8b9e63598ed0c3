"""The terminal and the console give each run, product and period the same state."""

import html
import re

from harness import FakeFilter, free_port, make_mail
from harness.console import Console


def table(page, heading):
    """The rows under a heading, each as its cells' first lines by column."""
    section = page.partition(f"<h2>{heading}</h2>")[2].partition("</section>")[0]
    cell = r'data-label="([^"]*)">(?:<a [^>]*>)?(?:<span[^>]*>([^<]*))?'
    rows = (re.findall(cell, row) for row in section.split("<tr>"))
    return [{title.lower(): html.unescape(text) for title, text in row} for row in rows if row]


def states(lab, console):
    """Each entry's pending trials and state, on which both must agree."""
    shown, listed = (
        {(row["run"], row["product"]): (int(row["pending"]), row["state"]) for row in rows}
        for rows in (table(console.page("/"), "Runs"), lab.json_lines("runs", "--format=json"))
    )
    assert shown == listed
    return listed


def health(lab, console):
    listed = {p["name"]: (p["backlog"], p["health"]) for p in lab.json("status")["products"]}
    shown = table(console.page("/"), "Products")
    assert {row["product"]: (int(row["backlog"]), row["health"]) for row in shown} == listed
    return listed


def test_a_run_is_finished_only_when_no_trial_is_pending(lab, fake_filter):
    lab.configure([fake_filter().product("a"), fake_filter().product("b")])
    lab.import_mails([make_mail() for _ in range(10)])
    console = Console(lab).log_in()

    lab.run("run", "--limit", 3)
    assert set(states(lab, console).values()) == {(7, "unfinished")}
    assert health(lab, console) == {"a": (7, "ok"), "b": (7, "ok")}

    lab.run("runs", "abandon", "default", "--product", "b")
    lab.run("run", "--product", "a")
    assert states(lab, console) == {
        ("default", "a"): (0, "finished"),
        ("default", "b"): (7, "abandoned"),
    }

    # New mail that only b is given leaves a, which was finished, with trials to make.
    lab.import_mails([make_mail() for _ in range(2)])
    lab.run("run", "--product", "b")
    assert states(lab, console) == {
        ("default", "a"): (2, "unfinished"),
        ("default", "b"): (0, "finished"),
    }


def test_a_filter_that_is_down_leaves_all_its_trials_pending(lab):
    lab.configure([FakeFilter(lab.backend_port, port=free_port()).product("down")], retries=0)
    lab.import_mails([make_mail() for _ in range(60)])
    lab.run("run", expect=1)
    console = Console(lab).log_in()

    assert states(lab, console) == {("default", "down"): (60, "unfinished")}
    assert health(lab, console) == {"down": (60, "failing")}


def test_health_covers_all_runs(lab, fake_filter):
    sound, down = fake_filter(), FakeFilter(lab.backend_port, port=free_port())
    lab.configure([sound.product("a"), sound.product("b")])
    lab.import_mails([make_mail() for _ in range(4)])
    lab.run("run", "--limit", 3)
    lab.configure([down.product("a"), sound.product("b"), sound.product("new")], retry_delay="1h")
    lab.run("run", "--name", "tuned", "--product", "a", expect=1)

    expected = {"a": (4, "failing"), "b": (1, "ok"), "new": (0, "unknown")}
    assert health(lab, Console(lab).log_in()) == expected
    answered = [bool(p["last_answer_at"]) for p in lab.json("status")["products"]]
    assert answered == [True, True, False]
    alone = lab.json("status", "--run", "default")["products"][0]
    assert (alone["backlog"], alone["health"]) == (1, "ok")
