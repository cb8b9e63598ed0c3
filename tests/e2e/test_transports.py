"""Filters that are reached as spamd, rspamd, a milter, a command or a URL."""

import json
import re
import socket
import subprocess

import pytest

from harness import address, free_port, make_mail, parse_mail, send_mail
from harness.answering import FakeApi, FakeMilter, FakeSpamd, packet
from harness.filters import outcomes_of
from labkit.rspamd import Rspamd
from labkit.spamd import Spamd

SPAM = "LAB-TEST-SPAM"
GTUBE = "XJS*C4JDBQADN1.NSBN3*2IDNEN*" + "GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X\n"
SCORE = {"match": "([0-9.]+)"}


def subject_of(mail):
    return parse_mail(mail)["Subject"]


def shell(script, **settings):
    """A command product. The script finds the mail in $mail, and its subject in $subject."""
    prelude = 'mail=$(cat); subject=$(echo "$mail" | sed -n "s/^Subject: //p"); '
    return {"name": "f", "type": "command", "command": ["sh", "-c", prelude + script], **settings}


def judge(lab, product, subjects, **settings):
    """The outcome of a mail with each subject."""
    lab.configure([product], **{"retries": 1} | settings)
    sources = lab.import_mails([make_mail(subject) for subject in subjects])
    lab.run("run")
    lab.run("verify")
    return dict(zip(subjects, outcomes_of(lab, product["name"], sources), strict=True))


def as_sent(lab, trial):
    argv = lab._argv(["explain", trial["id"], "--sent", trial["product"]])
    return subprocess.check_output(argv, env=lab._environment(None))


def test_spamd_gives_what_spamc_gives(lab, start):
    spamd = start(Spamd(rules="header ENVELOPE EnvelopeFrom =~ /^alice@/\nscore ENVELOPE 0.7"))
    product = {"type": "spamd", "server": spamd.address}
    lab.configure([product | {"name": "sa"}, product | {"name": "lax", "threshold": 500}])
    forged = " ---- ---------------------- ------\n 9.9 FORGED  By the sender\n"
    sources = lab.import_mails([make_mail(body=forged), make_mail(SPAM), make_mail(body=GTUBE)])

    lab.run("run")

    assert outcomes_of(lab, "sa", sources) == ["passed", "marked", "marked"]
    assert outcomes_of(lab, "lax", sources) == ["passed", "passed", "marked"]
    for trial in lab.trials("--product", "sa"):
        spamc = subprocess.run([*spamd.spamc, "-c"], input=as_sent(lab, trial), capture_output=True)
        assert trial["score"] == pytest.approx(float(spamc.stdout.split(b"/")[0]))
        assert (trial["outcome"] == "marked") == (spamc.returncode == 1)
    evidence = lab.run("explain", "1").stdout
    assert "0.7 ENVELOPE" in evidence and "FORGED " not in evidence
    assert re.search(r"GTUBE +marked", lab.run("check").stdout)


def test_rspamd_says_the_same_by_http_by_a_socket_as_a_milter_and_to_rspamc(lab, start):
    exempt = 'exempt { rcpt = "exempt@lab.test"; want_spam = yes; }'
    rspamd = start(Rspamd(settings=exempt))
    ways = {
        "http": {"type": "rspamd", "server": rspamd.scanner},
        "socket": {"type": "rspamd", "server": rspamd.socket},
        "milter": {"type": "milter", "server": f"inet:{rspamd.address}", "preset": "rspamd"},
    }
    lab.configure([way | {"name": name} for name, way in ways.items()])
    mails = [make_mail(), make_mail(SPAM, "Long.\n" * 30000), make_mail(ip=None, sender="")]
    sources = lab.import_mails([*mails, make_mail(body=GTUBE), make_mail(to="exempt@lab.test")])

    lab.run("run")

    for name in ways:
        outcomes = outcomes_of(lab, name, sources)
        assert outcomes == ["passed", "marked", "passed", "rejected", "unscanned"], name
    scores = {name: [t["score"] for t in lab.trials("--product", name)[:3]] for name in ways}
    # A milter is not shown the lab's Received field, which has a few small points.
    assert scores["http"] == scores["socket"] == pytest.approx(scores["milter"], abs=0.21)
    envelope = "--ip=198.51.100.200 --from=alice@sender.example --rcpt=bob@lab.test"
    client = "--helo=mail.sender.example --hostname=mail.sender.example"
    rspamc = ["rspamc", f"--connect={rspamd.scanner}", "--json", *f"{envelope} {client}".split()]
    for trial in lab.trials("--product", "http")[:2]:
        theirs = json.loads(subprocess.check_output(rspamc, input=as_sent(lab, trial)))
        age = theirs["symbols"]["DATE_IN_PAST"]["score"]
        assert trial["score"] == pytest.approx(theirs["score"] - age)
    assert "NOT FIT" not in lab.run("check").stdout


def test_a_spamd_that_fails_gives_no_verdict(lab, start, tmp_path):
    replies = {
        "good": b"SPAMD/1.1 0 EX_OK\r\nSpam: No ; -0.0 / 5.0\r\n\r\n",
        "error": b"SPAMD/1.0 76 Bad header line\r\n",
        "silent": b"",
        "other": b"220 mx ESMTP\r\n",
        "cut": b"SPAMD/1.1 0 EX_OK\r\nContent-length: 99\r\nSpam: True ; 9.0 / 5.0\r\n\r\nshort",
        "no verdict": b"SPAMD/1.1 0 EX_OK\r\n\r\n",
        "no score": b"SPAMD/1.1 0 EX_OK\r\nSpam: True ; x / 5.0\r\n\r\n",
        "flood": b"SPAMD/1.1 0 EX_OK\r\n" + b"x" * (2 << 20),
    }
    spamd = start(FakeSpamd(lambda mail: replies[subject_of(mail)], tmp_path / "s"))

    outcomes = judge(lab, {"name": "f", "type": "spamd", "server": spamd.address}, replies)

    assert outcomes == dict.fromkeys(replies, "undelivered") | {"good": "passed"}
    assert len(spamd.requests) == 1 + 2 * (len(replies) - 1)
    assert spamd.requests[0][1].startswith(b"Return-Path: <alice@sender.example>\r\nReceived: ")


def test_each_action_of_rspamd(lab, start):
    expected = {
        "no action": "passed",
        "greylist": "passed",
        "add header": "marked",
        "rewrite subject": "marked",
        "reject": "rejected",
        "quarantine": "vanished",
        "soft reject": "undelivered",
        "dance": "undelivered",
    }
    api = start(
        FakeApi(lambda m: (200, json.dumps({"action": subject_of(m), "score": 1}).encode()))
    )

    assert judge(lab, {"name": "f", "type": "rspamd", "server": api.address}, expected) == expected
    path, fields, _ = api.requests[0]
    assert (path, fields["IP"], fields["Rcpt"]) == ("/checkv2", "198.51.100.200", "<bob@lab.test>")
    assert fields.get_all("User-Agent") == ["rspamc"]  # whose mail is not greylisted
    assert fields["Hostname"] == fields["Helo"] == "mail.sender.example"


def test_each_reply_of_a_milter(lab, start):
    scanned = packet(b"h", b"X-Scanned\0yes\0")
    script = {
        "clean": (scanned + packet(b"p") + packet(b"c"), "passed"),
        "added": (packet(b"i", b"\0\0\0\0X-Spam\0Yes\0") + packet(b"a"), "marked"),
        "changed": (packet(b"m", b"\0\0\0\1X-Spam\0Yes\0") + packet(b"a"), "marked"),
        "removed": (scanned + packet(b"m", b"\0\0\0\1X-Spam\0\0") + packet(b"a"), "passed"),
        "smuggled": (packet(b"h", b"X-Scanned\0a\nX-Spam: Yes\0") + packet(b"a"), "passed"),
        "skipped": (packet(b"a"), "unscanned"),
        "rejected": (packet(b"r"), "rejected"),
        "replied": (packet(b"y", b"554 5.7.1 Spam\0"), "rejected"),
        "discarded": (packet(b"d"), "vanished"),
        "held": (packet(b"q", b"why\0") + packet(b"a"), "vanished"),
        "deferred": (packet(b"t"), "undelivered"),
        "nonsense": (packet(b"?"), "undelivered"),
        "huge": (b"\xff\xff\xff\xffh", "undelivered"),
        "hung": (packet(b"p"), "undelivered"),
    }
    milter = start(FakeMilter(lambda letter, subject: letter == b"E" and script[subject][0]))
    rules = {"spam_if": {"header": "X-Spam"}, "scanned_if": {"header": "X-Scanned"}}
    product = {"name": "f", "type": "milter", "server": milter.address, "timeout": "1s", **rules}

    outcomes = judge(lab, product, script, retries=0)

    assert outcomes == {subject: outcome for subject, (_, outcome) in script.items()}
    said = [(letter, data) for letter, data in milter.sessions[0] if letter != b"D"]
    assert re.fullmatch(b"OCHMRTL+NBEQ?", b"".join(letter for letter, _ in said))
    assert said[1][1] == b"mail.sender.example\0" + b"4\0\0" + b"198.51.100.200\0"
    assert said[3][1] == b"<alice@sender.example>\0"
    assert (b"B", b"Some text.\r\n") in said
    fields = [data for letter, data in said if letter == b"L"]
    assert not [f for f in fields if f.startswith(b"Return-Path") or b"by mx.lab.test" in f]


def test_a_milter_may_refuse_the_client_or_want_only_part_of_the_mail(lab, start, tmp_path):
    strict = start(FakeMilter(lambda letter, _: letter == b"C" and packet(b"r")))
    old = start(FakeMilter(lambda *_: None, version=2, options=0x22, path=tmp_path / "m"))
    quick = start(FakeMilter(lambda letter, _: letter == b"B" and packet(b"s")))
    servers = {"strict": strict.address, "old": f"unix:{old.address}", "quick": quick.address}
    lab.configure([{"name": n, "type": "milter", "server": s} for n, s in servers.items()])
    lab.import_mails([make_mail(body="Long.\n" * 20000)])

    lab.run("run")

    assert [trial["outcome"] for trial in lab.trials()] == ["rejected", "passed", "passed"]
    for milter, steps in ((old, b"OCMRNBBBE"), (quick, b"OCHMRTL+NBE")):
        assert re.fullmatch(steps, b"".join(x for x, _ in milter.sessions[0] if x not in b"DQ"))


def test_a_command_that_prints_a_score_and_its_threshold_moved_later(lab):
    script = """case $subject in
        crash) kill -SEGV $$;; fail) echo 0.9; echo "no model" >&2; exit 1;; hang) sleep 9;;
        mute) ;; flood) yes;; *) echo "$subject";; esac"""
    faults = ["crash", "fail", "hang", "mute", "flood", "words"]
    product = shell(script, score_from=SCORE, threshold=0.5, timeout="1s")

    outcomes = judge(lab, product, ["0.49", "0.5", *faults], retries=0)

    assert outcomes == {"0.49": "passed", "0.5": "marked"} | dict.fromkeys(faults, "undelivered")
    assert "exited with 1: no model" in lab.run("explain", "4").stdout
    lab.configure([product | {"threshold": 0.4}], retries=0)
    lab.run("rescore")
    assert [(t["outcome"], t["score"]) for t in lab.trials()[:2]] == [
        ("marked", 0.49),
        ("marked", 0.5),
    ]


def test_a_score_keeps_its_sign_and_exponent_though_the_pattern_leaves_them_out(lab):
    scores = {"1e-05": 1e-05, "-3.5": -3.5, "p=-2": -2, "bayes-7": 7, "2.5E+1": 25, "4eggs": 4}
    judge(lab, shell('echo "$subject"', score_from=SCORE, threshold=0.5), scores)
    assert [trial["score"] for trial in lab.trials()] == pytest.approx(list(scores.values()))


def test_a_wrong_rule_is_mended_without_sending_again(lab):
    product = shell('echo "score $subject"', score_from={"match": "points (.*)"}, threshold=5)
    assert judge(lab, product, ["7"], retries=0) == {"7": "undelivered"}

    lab.configure([product | {"score_from": SCORE}])
    lab.run("rescore")

    assert lab.trials()[0]["outcome"] == "marked"


def test_a_command_that_answers_by_its_exit_status(lab):
    product = shell("exit $subject", spam_exit=0, ham_exit=[1, 2], unscanned_exit=4)
    expected = {"0": "marked", "1": "passed", "2": "passed", "3": "undelivered", "4": "unscanned"}
    assert judge(lab, product, expected) == expected


def test_a_command_that_prints_the_mail_is_judged_by_what_it_added(lab):
    script = '[ "$subject" = skip ] || echo "X-Verdict: ${subject%% *}"; echo "$mail"'
    product = shell(script, spam_if={"match": "junk"}, scanned_if={"header": "X-Verdict"})
    expected = {"junk": "marked", "fine, not junk": "passed", "skip": "unscanned"}

    assert judge(lab, product, expected) == expected
    assert "Some text" not in lab.run("explain", "1").stdout


def test_a_command_runs_in_the_lab_without_a_shell_and_knows_the_envelope(lab):
    program = lab.path / "classify"
    program.write_text('#!/bin/sh\ncat >mail; env >env; echo "$1" >argument; echo ham\n')
    program.chmod(0o755)
    product = {"name": "f", "type": "command", "command": ["./classify", "$(id) *"]}

    assert judge(lab, product | {"spam_if": {"match": "^spam"}}, ["Hi"]) == {"Hi": "passed"}

    assert (lab.path / "argument").read_text() == "$(id) *\n"
    assert b"\r" not in (lab.path / "mail").read_bytes()
    assert set((lab.path / "env").read_text().splitlines()) >= {
        "SENDER=alice@sender.example",
        "RECIPIENT=bob@lab.test",
        "CLIENT_ADDRESS=198.51.100.200",
        "CLIENT_HELO=mail.sender.example",
    }


def test_a_model_behind_a_url(lab, start):
    script = {
        "low": (200, b'{"data": {"score": 49.9}, "you": "s3cret-key"}', "passed"),
        "high": (200, b'{"data": {"score": 50}}', "marked"),
        "skipped": (200, b'{"skipped": true}', "undelivered"),
        "text": (200, b'{"data": {"score": "high"}}', "undelivered"),
        "page": (200, b"<html>90</html>", "undelivered"),
        "broken": (500, b'{"data": {"score": 0}}', "undelivered"),
    }
    api = start(FakeApi(lambda mail: script[subject_of(mail)][:2]))
    product = {"name": "f", "type": "http", "input": "mail", "url": f"http://{api.address}/scan"}
    product |= {"score_from": "/data/score", "threshold": 50}
    product |= {"headers": ["Key: {key}"], "key_env": "MODEL_KEY"}
    lab.env = {"MODEL_KEY": "s3cret-key", "http_proxy": f"http://{address(free_port())}"}

    assert judge(lab, product, script) == {subject: row[2] for subject, row in script.items()}

    _, fields, mail = api.requests[0]
    assert (fields["Key"], fields["Content-Type"]) == ("s3cret-key", "message/rfc822")
    assert fields["Spamlab-Client-Address"] == "198.51.100.200"
    assert mail.endswith(b"\r\n\r\nSome text.\r\n")
    evidence = lab.run("explain", "1").stdout
    assert "49.9" in evidence and "s3cret" not in evidence
    lab.run("feedback", "--product", "f", "--out", "bundle")
    logs = [path.read_text() for path in (lab.scratch / "bundle").rglob("*.log")]
    assert any('{"data": {"score": 50}}' in log for log in logs)


def test_a_threshold_replaces_the_marks_of_an_smtp_filter(lab, fake_filter):
    def scan(delivery):
        mail = delivery.data
        subject = subject_of(mail)
        return mail if subject == "none" else f"X-Spam: {subject}\r\n".encode() + mail

    rules = {"spam_if": {"header": "X-Spam", "match": "^yes"}, "score_from": {"header": "X-Spam"}}
    product = fake_filter(change=scan).product("f") | rules | {"scanned_if": None, "threshold": 3}
    expected = {"yes 2": "passed", "no 3": "marked", "yes": "marked", "none": "unscanned"}

    assert judge(lab, product, expected) == expected


def test_serve_needs_no_back_end_and_the_report_says_how_each_was_reached(lab, start):
    taken = start(socket.create_server(("127.0.0.1", lab.backend_port)))
    port = free_port()
    feed = {"name": "traps", "listen": address(port), "category": "spam"}
    lab.configure([shell("exit 1", spam_exit=1)], [feed])
    serve = lab.spawn("serve", ports=[port])

    send_mail(port, make_mail())

    serve.wait_for(lambda: [t for t in lab.trials() if t["outcome"] == "marked"])
    serve.stop()
    taken.close()
    assert "Reached: f as a command." in lab.run("report", "full", "--all").stdout
    assert lab.report("full")["f"]["type"] == "command"


@pytest.mark.parametrize("kind", ["spamd", "rspamd", "milter"])
def test_a_replay_against_a_dead_filter_stops_with_the_cause(lab, kind):
    product = {"name": "f", "type": kind, "server": address(free_port())}
    lab.configure([product], retry_delay="20m")
    lab.import_mails([make_mail() for _ in range(30)])

    assert "connect" in lab.run("run", expect=1, timeout=30).stderr
    assert {trial["outcome"] for trial in lab.trials()} == {"pending"}
    assert "NOT FIT" in lab.run("check", expect=1).stdout


@pytest.mark.parametrize(
    ("product", "message"),
    [
        ({"type": "command", "command": "bogofilter -v"}, "no shell"),
        ({"type": "command", "command": ["./absent"]}, "absent is no program"),
        ({"type": "command", "command": ["true"], "threshold": 1}, "needs score_from"),
        ({"type": "command", "command": ["true"], "spam_exit": 0}, "ham_exit"),
        ({"type": "command", "command": ["true"], "learn_ham": ["true"]}, "learn_spam"),
        ({"type": "spamd", "server": "/s", "spam_if": {"header": "X"}}, "set threshold"),
        ({"type": "milter", "server": "localhost"}, "not a host and port"),
        ({"type": "milter", "server": "/s", "trainable": True}, "unknown key"),
        ({"type": "http", "input": "mail", "url": "http://127.0.0.1:1/"}, "needs spam_if"),
    ],
)
def test_wrong_settings_are_named(lab, product, message):
    lab.import_mails([make_mail()])
    lab.configure([product | {"name": "f"}])
    assert message in lab.run("run", expect=2).stderr
