"""What keeps a filter from harm, and its odd answers from becoming figures."""

import re
import socket

import pytest

from harness import SOURCE, add_header, address, free_port, make_mail
from harness.filters import outcomes_of
from labkit.rspamd import Rspamd
from labkit.spamd import Spamd
from planned import checked_report, prose
from test_transports import judge, shell


def test_a_spamd_that_learns_by_itself_gets_no_mail(lab, start):
    spamd = start(Spamd(children=1, rules="use_bayes 1\nbayes_path /dev/null/bayes"))
    product = {"name": "sa", "type": "spamd", "server": spamd.address, "concurrency": 1}
    lab.configure([product])
    lab.import_mails([make_mail()])

    assert "trainable = true" in lab.run("run", expect=1).stderr
    assert "would learn from" in lab.run("check", expect=1).stdout

    assert [trial["outcome"] for trial in lab.trials()] == ["pending"]
    assert "clean message" not in spamd.log()


def test_an_rspamd_that_learns_by_itself_gets_no_rank(lab, start):
    bayes = (SOURCE / "data/daemons/rspamd/bayes.conf").read_text().replace("$MEMORY", "$DBDIR")
    bayes = bayes.replace("autolearn = false", "autolearn = [20, 150]; min_learns = 1")
    loud = 'LOUD { re = "Subject=/LOUD/H"; score = 100; }'
    rspamd = start(Rspamd(regexp=loud, **{"classifier-bayes": bayes}))
    product = {"name": "rs", "type": "rspamd", "server": rspamd.scanner, "concurrency": 1}
    lab.configure([product | {"learnt_until": "2001-01-01"}])
    for feed, subject in (("learnt", "LAB-TEST-SPAM LOUD"), ("left", "LAB-TEST-SPAM")):
        for category, title in (("ham", "Hello"), ("spam", subject))[feed == "left" :]:
            for number in range(6):
                text = prose(category) + prose(f"{feed} {category} {number}", 60)
                path = lab.write(f"{feed}/{category}/{number}.eml", make_mail(title, text))
            lab.run("import", "--feed", feed, "--category", category, path.parent)

    def failures(run, feed):
        lab.run("run", "--name", run, "--feed", feed)
        report = checked_report(lab, "full", "--run", run)
        failed = [control["control"] for control in report["fairness"] if not control["passed"]]
        return failed, report["products"]["rs"]["rank"]

    assert failures("first", "learnt") == (["autolearn"], None)
    assert failures("again", "learnt") == (["autolearn"], None)
    assert failures("other", "left")[0] == []
    assert "BAYES_SPAM" in lab.run("hits", "--run", "other").stdout


@pytest.mark.parametrize(
    ("pattern", "scores"),
    [
        ("([0-9.]+)", {"0,97": None, "9,7e-01": None, "\u22123.5": -3.5, "0.5,1": 0.5, "4, 5": 4}),
        ("([0-9.,]+)", {"0,97": 0.97, "9,7e\u221201": 0.97, "1,234": None, "1.234,5": None}),
    ],
)
def test_a_score_in_another_spelling_is_right_or_is_none(lab, pattern, scores):
    answers = " ".join(f"{i}) echo '{text}';;" for i, text in enumerate(scores))
    product = shell(f"case $subject in {answers} esac", score_from={"match": pattern}, threshold=1)

    judge(lab, product, [str(i) for i in range(len(scores))], retries=0)

    assert [trial.get("score") for trial in lab.trials()] == pytest.approx(list(scores.values()))


def test_a_command_gets_only_its_own_key_and_cannot_flood_standard_error(lab):
    product = shell('[ $subject = flood ] && yes >&2; echo "<$MINE|$THEIRS>"; exit 1', spam_exit=1)
    other = {"name": "api", "type": "http", "input": "ip", "key_env": "THEIRS"}
    other |= {"url": f"http://{address(free_port())}/{{item}}{{key}}", "listed_if": {"match": "."}}
    lab.configure([product | {"key_env": "MINE"}, other], retries=0)
    lab.env = {"MINE": "my-s3cret", "THEIRS": "their-s3cret"}
    sources = lab.import_mails([make_mail("plain"), make_mail("flood")])

    lab.run("run", "--product", "f")

    assert outcomes_of(lab, "f", sources) == ["marked", "undelivered"]
    evidence = lab.run("explain", "1").stdout
    assert re.search(r"<.+\|>", evidence) and "s3cret" not in evidence
    assert "too much to standard error" in lab.run("explain", "2").stdout


def test_a_filter_that_never_answers_is_not_charged_for_a_few_mails(lab, start):
    mute = start(socket.create_server(("127.0.0.1", 0)))
    server = address(mute.getsockname()[1])
    lab.configure([{"name": "f", "type": "milter", "server": server, "timeout": "50ms"}], retries=1)
    lab.import_mails([make_mail() for _ in range(3)])

    assert "Nothing is held against it" in lab.run("run", expect=1).stderr

    assert {trial["outcome"] for trial in lab.trials()} == {"pending"}


def test_mail_that_microsoft_skips_is_unscanned(lab, fake_filter):
    marks = ["SFV:SKN", "SFV:SKA", "SFV:SFE", "IPV:CAL;SFV:NSPM", "IPV:NLI;SFV:NSPM"]

    def mark(delivery):
        number = int(delivery.data.partition(b"Subject: ")[2][:1])
        return [add_header(delivery.data, f"X-Forefront-Antispam-Report: {marks[number]};")]

    server = fake_filter(change=mark).address
    lab.configure([{"name": "f", "preset": "microsoft-365", "server": server}])
    sources = lab.import_mails([make_mail(str(n)) for n in range(len(marks))])

    lab.run("run")

    assert outcomes_of(lab, "f", sources) == ["unscanned"] * 4 + ["passed"]
