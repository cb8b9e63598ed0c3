"""The many ways in which a filter says "spam", or fails in a way that looks like it."""

import base64
import re

import pytest

from harness import (
    HANG,
    HANG_UP,
    Delivery,
    add_header,
    address,
    free_port,
    make_mail,
    mark_spam,
    send_mail,
    wait_until,
)
from harness.filters import outcomes_of

SPAM_IF = [
    {"header": "X-Spam", "match": "^yes, sure"},
    {"header": "Subject", "match": r"^\[SPAM\]"},
]
ID = re.compile(rb"id (\d{20}\.\d{3})")


def judge_each(lab, fake_filter, scripts, mail=None, lab_settings=(), expect=0, **settings):
    """Puts one mail to a filter for each script. Returns the outcomes and the filters."""
    filters = {name: fake_filter(**script) for name, script in scripts.items()}
    products = [fake.product(name, **settings) for name, fake in filters.items()]
    lab.configure(products, **dict(lab_settings))
    lab.import_mails([mail or make_mail()], "spam")
    lab.run("run", expect=expect)
    return {trial["product"]: trial["outcome"] for trial in lab.trials()}, filters


def check_changes(lab, fake_filter, rows, **options):
    scripts = {name: {"change": change} for name, (change, _) in rows.items()}
    outcomes, _ = judge_each(lab, fake_filter, scripts, spam_if=SPAM_IF, **options)
    assert outcomes == {name: outcome for name, (_, outcome) in rows.items()}


def warnings_on(lab, product):
    return {w["code"] for w in lab.json("report", "full")["warnings"] if w["product"] == product}


def adding(lines):
    return lambda delivery: add_header(delivery.data, f"X-Scanned: now\r\n{lines}")


def replacing(old, new):
    return lambda delivery: add_header(delivery.data.replace(old, new, 1), "X-Scanned: now")


def test_marks_in_every_spelling(lab, fake_filter):
    encoded = b"=?utf-8?B?" + base64.b64encode("[SPAM] Héllo".encode()) + b"?="
    rows = {
        "plain": (adding("X-Spam: Yes, sure"), "marked"),
        "case": (adding("x-SPAM:YES, SURE"), "marked"),
        "folded": (adding("X-Spam:\r\n Yes,\r\n sure"), "marked"),
        "repeated": (adding("X-Spam: No\r\nX-Spam: Yes, sure\r\nX-Spam: No"), "marked"),
        "last": (replacing(b"\r\n\r\n", b"\r\nX-Spam: Yes, sure\r\n\r\n"), "marked"),
        "subject": (replacing(b"Hello", b"[SPAM] Hello"), "marked"),
        "encoded": (replacing(b"Hello", encoded), "marked"),
        "split": (replacing(b"Hello", b"=?utf-8?Q?=5BSP?=\r\n =?utf-8?Q?AM=5D_Hello?="), "marked"),
        "without-scan-mark": (lambda d: add_header(d.data, "X-Spam: Yes, sure"), "marked"),
        "no": (adding("X-Spam: No"), "passed"),
        "other-name": (adding("X-Spam-Flag: Yes, sure"), "passed"),
        "in-another-field": (adding("X-Note: a\r\n X-Spam: Yes, sure"), "passed"),
        "in-the-body": (replacing(b"\r\n\r\n", b"\r\n\r\nX-Spam: Yes, sure\r\n"), "passed"),
        "fails-open": (lambda d: d.data, "unscanned"),
    }
    check_changes(lab, fake_filter, rows)


def test_marks_that_the_mail_had_neither_count_nor_hide(lab, fake_filter):
    mail = make_mail("[SPAM] Hello", headers={"X-Spam": "Yes, sure", "X-Scanned": "then"})
    rows = {
        "untouched": (lambda d: d.data, "unscanned"),
        "scanned": (adding("X-Spam: No"), "passed"),
        "refolded": (replacing(b"Yes, sure", b"Yes,\r\n sure"), "passed"),
        "subject-grows": (replacing(b"Hello", b"Hello [EXT]"), "passed"),
        "again": (adding("X-Spam: Yes, sure"), "marked"),
        "tagged-again": (replacing(b"[SPAM]", b"[SPAM] [SPAM]"), "marked"),
    }
    keep = {"keep_headers": ["X-Spam*", "Subject: [SPAM]"]}
    check_changes(lab, fake_filter, rows, mail=mail, lab_settings=keep)


def test_an_old_mark_does_not_hide_the_same_new_one(lab, fake_filter):
    """The filter replaces its own marks, so its verdict looks just like what the mail had."""

    def replace_marks(delivery):
        bare = re.sub(rb"X-(Verdict|Spam|Seen): .*\n", b"", delivery.data)
        return add_header(bare, "X-Seen: 1\r\nX-Verdict: spam\r\nX-Spam: Yes")

    fake = fake_filter(change=replace_marks)
    own = {"spam_if": [{"header": "X-Verdict"}], "scanned_if": [{"header": "X-Seen"}]}
    lab.configure([fake.product("usual", scanned_if=None), fake.product("own", **own)])
    lab.import_mails([make_mail(headers={"X-Seen": "1", "X-Verdict": "spam", "X-Spam": "Yes"})])

    lab.run("run")

    assert [trial["outcome"] for trial in lab.trials()] == ["marked", "marked"]


def notice(action, quoted_type="message/rfc822", quote=lambda mail: mail):
    def change(delivery):
        text = (
            "From: MAILER-DAEMON@filter.example\r\nSubject: About your mail\r\n"
            'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\r\n\r\n'
            "--b\r\n\r\nSee below.\r\n--b\r\nContent-Type: message/delivery-status\r\n\r\n"
            "Reporting-MTA: dns; filter.example\r\n\r\nFinal-Recipient: rfc822; bob@lab.test\r\n"
            f"Action: {action}\r\nStatus: {5 if action == 'failed' else 4}.7.1\r\n\r\n"
            f"--b\r\nContent-Type: {quoted_type}\r\n\r\n"
        )
        data = text.encode() + quote(delivery.data) + b"\r\n--b--\r\n"
        return Delivery("", "", "", [delivery.sender], data)

    return change


def prose_notice(delivery):
    text = (
        b"From: MAILER-DAEMON@filter.example\r\nSubject: failure notice\r\n\r\n"
        b"I wasn't able to deliver your message. This is a permanent error; I've given up.\r\n\r\n"
        b"--- Below this line is a copy of the message.\r\n\r\n"
    )
    return Delivery("", "", "", [delivery.sender], text + delivery.data)


def wrapping(outer, inner):
    def change(delivery):
        text = f'{outer}\r\nContent-Type: multipart/mixed; boundary="b"\r\n\r\n--b\r\n\r\nSee.\r\n'
        attached = b"--b\r\nContent-Type: message/rfc822\r\n\r\n" + add_header(delivery.data, inner)
        return text.encode() + attached + b"\r\n--b--\r\n"

    return change


def test_notices_and_wrapped_mail(lab, fake_filter):
    def in_base64(mail):
        return base64.encodebytes(mail).replace(b"\n", b"\r\n")

    def header_of(mail):
        return mail.partition(b"\r\n\r\n")[0]

    encoded = "text/rfc822-headers\r\nContent-Transfer-Encoding: base64"
    rows = {
        "whole": (notice("failed"), "bounced"),
        "header": (notice("failed", "text/rfc822-headers", header_of), "bounced"),
        "base64": (notice("failed", encoded, in_base64), "bounced"),
        "quotes-a-mark": (
            notice("failed", quote=lambda m: b"X-Spam: Yes, sure\r\n" + m),
            "bounced",
        ),
        "prose": (prose_notice, "bounced"),
        "delayed": (lambda d: [notice("delayed")(d), adding("X-Spam: No")(d)], "passed"),
        "wrapped": (wrapping("X-Spam: Yes, sure", "X-Spam: No"), "marked"),
        "wrapped-ham": (wrapping("X-Scanned: now", "X-Spam: Yes, sure"), "passed"),
    }
    check_changes(lab, fake_filter, rows)


def test_ham_that_is_itself_a_failure_notice_passes(lab, fake_filter):
    mail = notice("failed")(Delivery("", data=make_mail())).data
    check_changes(lab, fake_filter, {"fake": (adding("X-Spam: No"), "passed")}, mail=mail)


def test_a_refusal_at_each_step(lab, fake_filter):
    steps = ["greeting", "ehlo", "mail", "rcpt", "data", "dot"]
    scripts = {step: {step: "554-5.7.1 Refused\r\n554 5.7.1 as spam"} for step in steps}

    outcomes, filters = judge_each(lab, fake_filter, scripts, retries=2)

    assert list(map(outcomes.get, steps)) == ["undelivered"] * 2 + ["rejected"] * 4
    assert [len(filters[step].connections) for step in steps] == [3, 3, 1, 1, 1, 1]
    report = lab.report("full")
    assert [report[step]["reliable"] for step in steps] == [False] * 2 + [True] * 4


def test_a_refused_origin_is_a_verdict_and_a_refused_xclient_is_not(lab, fake_filter):
    offer = "250-fake.example\r\n250 XCLIENT NAME ADDR HELO"
    scripts = {
        "listed": {"ehlo": offer, "xclient": "554 5.7.1 Client is listed"},
        "forbidden": {"ehlo": offer, "xclient": "550 5.7.0 Insufficient authorization"},
    }

    outcomes, _ = judge_each(lab, fake_filter, scripts, origin="xclient", retries=0)

    assert outcomes == {"listed": "rejected", "forbidden": "undelivered"}


@pytest.mark.parametrize("failure", ["451 4.3.0 Later", "421 4.3.2 Bye", HANG_UP, "nonsense"])
def test_a_failure_at_each_step_is_tried_again(lab, fake_filter, failure):
    steps = ["greeting", "ehlo", "mail", "rcpt", "data", "dot"]
    scripts = {step: {step: [failure] * 5} for step in steps} | {"never": {"dot": failure}}

    outcomes, filters = judge_each(lab, fake_filter, scripts)

    assert outcomes == dict.fromkeys(steps, "passed") | {"never": "undelivered"}
    assert len(filters["never"].received) == 6
    assert len({ID.search(d.data)[1] for d in filters["dot"].received}) == 1


def test_a_silent_filter_times_out_and_retries_can_be_off(lab, fake_filter):
    scripts = {"greeting": {"greeting": HANG}, "dot": {"dot": HANG}}

    outcomes, filters = judge_each(lab, fake_filter, scripts, expect=1, timeout="500ms", retries=0)

    assert outcomes == {"greeting": "pending", "dot": "undelivered"}
    wait_until(lambda: [len(fake.connections) for fake in filters.values()] == [1, 1])


def test_a_copy_wins_over_the_reply_and_the_first_copy_over_the_second(lab, fake_filter):
    def return_then(reply):
        def script(delivery):
            assert send_mail(lab.backend_port, mark_spam(delivery))[0] == 250
            return reply

        return {"dot": script}

    spam, ham = adding("X-Spam: Yes"), adding("X-Spam: No")
    scripts = {
        "early": {"early": True},
        "then-refused": return_then("554 5.7.1 Spam"),
        "lost-250": return_then(HANG_UP),
        "spam-first": {"early": True, "change": lambda d: [spam(d), ham(d)]},
        "ham-first": {"early": True, "change": lambda d: [ham(d), spam(d)]},
    }

    outcomes, filters = judge_each(lab, fake_filter, scripts)

    assert outcomes == dict.fromkeys(scripts, "passed") | {"spam-first": "marked"}
    assert filters["ham-first"].returned == [250, 250]
    assert len(filters["lost-250"].received) == 1


def test_a_late_copy_is_evidence_only(lab, fake_filter):
    late, keeper = fake_filter(change=lambda _: None), fake_filter(change=lambda _: None)
    lab.configure([late.product("late", deadline="100ms"), keeper.product("keeper")])
    (source,) = lab.import_mails([make_mail()])
    run = lab.spawn("run")
    run.wait_for(lambda: late.received and lab.outcomes("late")[source] == "vanished")

    for fake in (late, keeper):
        assert send_mail(lab.backend_port, mark_spam(fake.wait_for(1)[0]))[0] == 250
    run.wait()

    assert lab.outcomes("late")[source] == "vanished"
    assert "X-Scanned: fake" in lab.run("explain", 1).stdout
    assert {"late", "ham_vanished"} <= warnings_on(lab, "late")


def test_the_side_door(lab, fake_filter):
    fake = fake_filter()
    fake.backend_port = free_port()
    lab.configure([fake.product()], backend=[lab.backend, address(fake.backend_port)])
    sources = lab.import_mails([make_mail(), make_mail("spam")])

    lab.run("run")

    assert outcomes_of(lab, "fake", sources) == ["passed", "marked"]
    assert "side door" in lab.run("explain", 1).stdout


def test_guessed_ids_and_strays_change_nothing(lab, fake_filter):
    def forge(delivery):
        digits, product = ID.search(delivery.data)[1].split(b".")
        guesses = [b"%020d.%03d" % (int(digits) + step, int(product) + 1) for step in (-1, 0, 1)]
        forged = [ID.sub(b"id " + guess, adding("X-Spam: Yes")(delivery)) for guess in guesses]
        victim.wait_for(1)
        return [*forged, make_mail(), mark_spam(delivery)]

    forger, victim = fake_filter(change=forge), fake_filter(change=lambda _: None)
    lab.configure([forger.product("forger"), victim.product("victim")])
    lab.import_mails([make_mail()])
    run = lab.spawn("run")

    run.wait_for(lambda: len(forger.returned) == 5)
    send_mail(lab.backend_port, mark_spam(victim.received[0]))
    run.wait()

    assert [trial["outcome"] for trial in lab.trials()] == ["passed", "passed"]
    assert forger.returned == [250] * 5
    assert lab.json("report", "full")["unmatched"] == 4


def test_rescore_mends_a_wrong_rule_without_sending(lab, fake_filter):
    fake = fake_filter()
    lab.configure([fake.product(spam_if=[{"header": "X-Junk"}])])
    sources = lab.import_mails([make_mail()]) + lab.import_mails([make_mail("spam")], "spam")
    lab.run("run")
    assert "marked_nothing" in warnings_on(lab, "fake")

    lab.configure([fake.product(spam_if=[{"header": "X-Spam"}])])
    lab.run("rescore")
    assert "marked_everything" in warnings_on(lab, "fake")

    lab.configure([fake.product()])
    lab.run("rescore")
    assert outcomes_of(lab, "fake", sources) == ["passed", "marked"]
    assert len(fake.received) == 2


def test_redo_reopens_only_flagged_trials(lab, fake_filter):
    def refuse(delivery):
        replies = {
            b"unknown": "550 5.1.1 User unknown",
            b"junk": "554 5.7.1 Spam",
            b"busy": "451 No",
        }
        return next((reply for word, reply in replies.items() if word in delivery.data), None)

    fake = fake_filter(dot=refuse)
    lab.configure([fake.product(retries=0)])
    sources = lab.import_mails([make_mail(word) for word in ("unknown", "junk", "busy", "fine")])
    lab.run("run")
    fake.scripts.clear()

    lab.run("run", "--redo", "undelivered")
    assert outcomes_of(lab, "fake", sources) == ["rejected", "rejected", "passed", "passed"]
    lab.run("run", "--redo", "rejected")
    assert outcomes_of(lab, "fake", sources) == ["passed", "rejected", "passed", "passed"]
    assert len(fake.received) == 6


def test_a_killed_run_goes_on_and_the_cut_attempt_costs_no_retry(lab, fake_filter):
    fake = fake_filter(dot=[None, None, HANG])
    lab.configure([fake.product(retries=0, concurrency=1)])
    sources = lab.import_mails([make_mail() for _ in range(5)])
    run = lab.spawn("run")
    run.wait_for(lambda: len(fake.received) == 3 and len(fake.returned) == 2)
    run.kill()

    lab.run("run")

    assert outcomes_of(lab, "fake", sources) == ["passed"] * 5
    assert len(fake.received) == 6
