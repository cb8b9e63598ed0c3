"""label, exclude, the filters' vote, and review."""

import os
import pty
import re
import termios

import pytest

from harness import add_header, make_mail


def labels(lab, product="fake"):
    trials = lab.trials("--product", product)
    return ["excluded" if t["excluded"] else ",".join(t["categories"]) for t in trials]


def history(lab, mail):
    return lab.run("explain", mail).stdout.partition("Label history")[2]


@pytest.fixture
def judged(lab, fake_filter):
    """Three mails labelled ham, of which the filter marked the last."""
    lab.configure(products=[fake_filter().product()])
    lab.import_mails([make_mail("one"), make_mail("two"), make_mail("spam")], "ham")
    lab.run("run")
    return lab


def test_a_label_changes_the_score_and_is_kept_in_the_history(judged):
    assert judged.report("full")["fake"]["categories"]["ham"]["blocked"] == 1
    done = judged.run("label", 3, "phishing", "--reason", "asks for a PIN", "--by", "anna")
    assert done.stdout == "mail 3: ham -> spam,phishing\n"
    counts = judged.report("full")["fake"]["categories"]
    assert (counts["ham"]["total"], counts["spam"]["blocked"]) == (2, 1)
    assert counts["phishing"]["total"] == 1
    assert re.search(
        r"ham, from import\n.*Z by anna: asks for a PIN\n +ham -> spam,phishing", history(judged, 3)
    )


def test_an_exclusion_can_be_undone_and_a_new_label_ends_it(judged):
    judged.run("exclude", 1, 2, "--reason", "in doubt")
    assert judged.json("report", "full")["left_out"]["excluded"] == 2
    judged.run("exclude", "--undo", 1)
    judged.run("label", 2, "newsletter")
    assert labels(judged) == ["ham", "newsletter", "ham"]
    assert "ham -> excluded (ham)" in history(judged, 1)
    assert "excluded (ham) -> ham" in history(judged, 1)


def test_many_mails_come_from_standard_input(judged):
    judged.run("label", "-", input="1 newsletter a weekly digest\r\n\r\n2 Spam, malware\r\n")
    assert "a weekly digest" in history(judged, 1)
    judged.run("label", "-", input="\ufeffCategory;ID\nunwanted;3\n")
    assert labels(judged) == ["newsletter", "spam,malware", "spam,unwanted"]
    judged.run("label", "-", "ham", input=judged.run("list", "--outcome", "passed").stdout)
    judged.run("exclude", "-", input=judged.run("list", "--misjudged", "--format", "csv").stdout)
    assert labels(judged) == ["ham", "ham", "spam,unwanted"]


def test_one_wrong_line_changes_nothing(judged):
    for text in ("1 spam\n99 spam\n", "1 spam\n2 eggs\n", "1 spam\n2\n", "1 spam\n1 ham\n"):
        done = judged.run("label", "-", input=text, expect=None)
        assert done.returncode != 0 and "standard input:2: " in done.stderr
    for args in (("exclude", 1, 0), ("label", 1, "2x", "spam"), ("label", 1, "eggs")):
        assert judged.run(*args, expect=None).returncode != 0
    assert labels(judged) == ["ham"] * 3
    assert "->" not in history(judged, 1)


def mark_all(delivery):
    return add_header(delivery.data, "X-Scanned: fake\r\nX-Spam: Yes")


def test_the_vote_is_automatic_and_spares_people_imports_and_traps(lab, fake_filter):
    public = [fake_filter().product(name, public=True) for name in ("fake", "second")]
    feeds = [{"name": "lists", "category": "ham"}, {"name": "traps", "category": "spam"}]
    lab.configure(products=[*public, fake_filter(change=mark_all).product("private")], feeds=feeds)
    lab.import_mails([make_mail("spam"), make_mail("spam")], None, "lists")
    lab.import_mails([make_mail("spam")], "ham", "lists")
    lab.import_mails([make_mail("hello")], None, "traps")
    lab.import_mails([make_mail("hello")], None, "other")
    lab.run("label", 2, "ham")
    lab.run("run")
    assert lab.run("label", "--vote").stdout == "2 changed\n"
    assert labels(lab) == ["spam", "ham", "ham", "spam", "ham"]
    assert "from the feed's default (automatic)" in history(lab, 1)
    assert "ham -> spam (automatic)" in history(lab, 1)
    assert lab.run("label", "--vote").stdout == "0 changed\n"


@pytest.fixture
def doubtful(lab, fake_filter):
    """Mail 4 is contradicted by both filters, 2 is unlabelled, and 1 is contradicted by one."""
    lab.configure(products=[fake_filter().product(), fake_filter(change=mark_all).product("all")])
    lab.import_mails([make_mail("hello")], "ham")
    lab.import_mails([make_mail("who knows")], None)
    lab.import_mails([make_mail("spam")], "spam")
    hostile = make_mail("spam \x1b]0;title\x07", "\x1b[2J\rkeep\n", links=["http://bad.example/"])
    lab.import_mails([hostile], "ham")
    lab.run("run")
    return lab


def test_review_takes_one_key_for_each_mail_on_a_terminal(doubtful):
    keyboard, terminal = pty.openpty()
    usual = termios.tcgetattr(terminal)
    review = doubtful.spawn("review", stdin=terminal)
    for shown, (mail, key) in enumerate(
        [(4, "s"), (2, "b"), (4, "\x1b[Ap"), (2, "x"), (1, "\x03")]
    ):
        review.wait_for(lambda shown=shown: review.stdout.count("[q]uit") > shown)
        assert re.findall(r" of 3: mail (\d)", review.stdout)[-1] == str(mail)
        os.write(keyboard, key.encode())
    review.wait()
    assert termios.tcgetattr(terminal) == usual
    os.close(keyboard)
    os.close(terminal)
    assert labels(doubtful) == ["ham", "excluded", "spam", "spam,phishing"]
    assert "| http[:]//bad.example/" in review.stdout
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", review.stdout)


def test_a_kept_label_does_not_come_up_again(doubtful):
    def queue():
        return [line.split()[0] for line in doubtful.run("review", "--list").stdout.splitlines()]

    assert queue() == ["4", "2", "1"]
    assert "no label to keep" in doubtful.run("review", input="kk k").stdout
    assert queue() == ["2"]
    assert labels(doubtful) == ["ham", "", "spam", "ham"]
