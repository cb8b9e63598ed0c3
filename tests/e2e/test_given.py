"""Products that are sent nothing, whose verdicts are recorded or predicted; and chat models."""

import csv
import json
import re

import pytest

from harness import SOURCE, Lab, make_mail, make_mbox
from harness.answering import FakeApi

STATUS = "X-Spam-Status: {}, score={} required=5.0 tests={}\nX-Spam-Checker-Version: SpamAssassin\n"
SPAM = "X-Spam-Flag: YES\n" + STATUS.format("Yes", 7.5, "LOTTERY=7.5")
HAM = STATUS.format("No", 0.5, "HTML=0.5")
OUTLOOK = (
    "Received: from out.sender.example (198.51.100.7) by AM1.mail.protection.outlook.com"
    " (10.0.0.1) with Microsoft SMTP Server; Mon, 02 Mar 2026 10:00:05 +0000\n"
)
LEVEL = "X-MS-Exchange-Organization-SCL: {}\n"
SKIPPED = "X-Forefront-Antispam-Report: SFV:SKN;\n"


def marked(subject, above="", below="", **options):
    head, body = make_mail(subject, **options).split(b"\n\n", 1)
    return above.encode() + head + b"\n" + below.encode() + b"\n" + body


def verdicts(lab, product, *args):
    trials = lab.trials("--product", product, *args)
    return {trial["subject"]: (trial["outcome"], trial["score"]) for trial in trials}


def test_only_marks_of_the_receiving_side_are_believed(lab):
    report = (
        "Received: from localhost by mx.collector.example with SpamAssassin (version 4.0.1);\n"
        f"From: a@sender.example\nSubject: wrapped\n{SPAM}"
        'Content-Type: multipart/mixed; boundary="b"\n\n--b\n'
        "Content-Type: message/rfc822; x-spam-type=original\n\n"
        f"{make_mail('wrapped').decode()}\n--b--\n"
    )
    mails = [
        marked("caught", SPAM),
        marked("passed", HAM),
        marked("forged", below=SPAM),
        marked("forged and scanned", HAM, SPAM),
        report.encode(),
        marked("junk", OUTLOOK, SPAM + LEVEL.format(1) + LEVEL.format(6), ip=None),
        marked("inbox", OUTLOOK, LEVEL.format(9) + LEVEL.format(1), ip=None),
        marked("skipped", OUTLOOK, LEVEL.format(-1) + SKIPPED, ip=None),
        marked("not by Microsoft", below=LEVEL.format(9)),
    ]
    sa = {"name": "sa", "type": "recorded", "preset": "spamassassin"}
    ms = {"name": "ms", "type": "recorded", "preset": "microsoft-365"}
    lab.configure([sa, ms])
    lab.import_mails(mails, "spam")
    lab.run("run")

    def scanned(product):
        return {key: one for key, one in verdicts(lab, product).items() if one[0] != "unscanned"}

    assert scanned("ms") == {"junk": ("marked", 6), "inbox": ("passed", 1)}
    assert scanned("sa") == {
        "caught": ("marked", 7.5),
        "passed": ("passed", 0.5),
        "forged and scanned": ("passed", 0.5),
        "wrapped": ("marked", 7.5),
    }
    assert set(verdicts(lab, "sa", "--rule", "LOTTERY")) == {"caught", "wrapped"}
    assert verdicts(lab, "ms", "--rule", "LOTTERY") == {}
    result = lab.report("full")["sa"]
    assert (result["delay"], result["award"]) == (None, "none")
    assert "sends nothing" in lab.run("check").stdout

    # A server that is said to append is believed, and nothing has to be run again.
    lab.configure([sa | {"appended_by": "*.collector.example"}, ms])
    assert scanned("sa")["forged"] == ("marked", 7.5)
    lab.run("verify")


def test_predictions_are_found_by_any_key_and_no_row_is_lost_in_silence(lab):
    ids = ["<a@x>", "<b@x>", "<twice@x>", "<twice@x>"]
    mails = [make_mail(s, headers={"Message-ID": i}) for s, i in zip("abcd", ids, strict=True)]
    files = {
        # Beside a score, the label is the truth, and no verdict.
        "id.csv": "\ufeffMy model\r\nID;Label;Score\r\n1;0;0.9\r\n\r\n2;1;1e-3\r\n",
        "sheet.csv": "id;score\n1.0;90%\n2.0;0,001\n",
        "source.jsonl": '{"source": "00000.eml", "p": 0.9}\n{"source": "00001.eml", "p": 0.001}',
        "message.tsv": "Message-ID\tprediction\n<a@x>\t0.9\nb@x\t0.001\n",
    }
    lab.configure()
    lab.import_mails(mails, "spam")
    products = [
        {"name": name, "type": "predictions", "path": str(lab.write(name, text)), "threshold": 0.5}
        for name, text in files.items()
    ]
    lab.configure(products)
    lab.run("run")
    nothing = ("unscanned", None)
    for name in files:
        found = verdicts(lab, name)
        assert found == {"a": ("marked", 0.9), "b": ("passed", 0.001), "c": nothing, "d": nothing}

    lab.write("message.tsv", "message_id,score\na@x,0.1\ntwice@x,1\nnone@x,1\nb@x,high\n")
    said = lab.run("run", expect=1).stderr
    assert "row 2: it fits more than one mail" in said and "row 3: it fits no mail" in said
    assert "row 4: its score is no number" in said
    found = verdicts(lab, "message.tsv")
    assert found == {"a": ("passed", 0.1), "b": nothing, "c": nothing, "d": nothing}

    for rows, problem in {
        "id,score\n0,0.9\n1,0.1\n": "its ids start at 0",
        "id,label,score\n1,ham,0.99\n2,spam,0.98\n": "like the confidence in a label",
    }.items():
        lab.write("id.csv", rows)
        assert problem in lab.run("run", expect=2).stderr
    assert verdicts(lab, "id.csv")["a"] == ("marked", 0.9)

    lab.configure([products[0] | {"threshold": None}])
    assert "set threshold" in lab.run("check", expect=1).stdout


def test_exported_trials_are_a_baseline_in_another_lab(lab, tmp_path):
    mails = [make_mail(subject) for subject in "abc"]
    rows = lab.write("p.csv", "id,verdict,score\n1,spam,-2\n2,Ham,3\n")
    lab.configure([{"name": "old", "type": "predictions", "path": str(rows)}])
    lab.import_mails(mails, "spam")
    lab.run("run")
    baseline = lab.write("baseline.csv", lab.run("export", "trials").stdout)

    rows = lab.json_lines("export", "mail", "--fair", "--format", "json")
    assert [(row["id"], row["subject"]) for row in rows] == [(1, "a"), (2, "b"), (3, "c")]
    assert "with ESMTP id 2;" in rows[1]["raw"] and "collector" not in rows[1]["raw"]

    (tmp_path / "other").mkdir()
    with Lab(tmp_path / "other") as other:
        other.configure([{"name": "base", "type": "predictions", "path": str(baseline)}])
        other.import_mails(mails[::-1], "spam")
        other.run("run")
        assert verdicts(other, "base") == {
            "a": ("marked", -2),
            "b": ("passed", 3),
            "c": ("unscanned", None),
        }


def test_a_chat_model_gets_the_mail_as_text_and_must_answer_in_one_word(lab, start):
    script = {
        '"}], "model": "{key}\\': ("Spam.", "marked"),
        "plain": ("<think>Is it spam?</think>\n**ham**", "passed"),
        "unsure": ("This is not spam", "unscanned"),
    }

    def answer(body):
        subject = json.loads(body)["messages"][1]["content"].split("\n")[1][len("Subject: ") :]
        choices = [{"message": {"content": script[subject][0]}}]
        return 200, json.dumps({"choices": choices, "usage": {"total_tokens": 120}}).encode()

    api = start(FakeApi(answer))
    url = f"http://{api.address}/v1/chat/completions"
    chat = {"name": "chat", "preset": "openai-chat", "url": url, "model": "small"}
    lab.configure([chat | {"text_limit": 12}])
    both = {"Content-Type": "multipart/alternative; boundary=b"}
    page = "Content-Type: text/html; charset=utf-8\n\n<p>Grüße &amp; <b>so</b>"
    parts = f"--b\n\nA decoy\n--b\n{page}\n--b--\n"
    lab.import_mails([make_mail(s, parts, headers=both) for s in script])
    lab.run("run")

    assert verdicts(lab, "chat") == {subject: (row[1], None) for subject, row in script.items()}
    assert lab.report("full")["chat"]["classifier"]["tokens_per_mail"] == 120
    for _, fields, body in api.requests:
        assert json.loads(body)["model"] == "small"
        assert json.loads(body)["messages"][1]["content"].endswith("\n\nGrüße & so")
        assert "Authorization" not in fields and "Spamlab-Recipient" not in fields


def test_the_figures_of_a_classifier_are_those_of_scikit_learn(lab):
    case = json.loads((SOURCE / "tests/e2e/files/figures.json").read_text())
    scores = case["ham"] + case["spam"]
    rows = "id,score\n" + "".join(f"{i},{score}\n" for i, score in enumerate(scores, 1))
    name = "@all_*|www.x"
    model = {"type": "predictions", "path": str(lab.write("p.csv", rows)), "threshold": 0.5}
    lab.configure([model | {"name": name}, model | {"name": "strict", "threshold": 0.3}])
    for label in ("ham", "spam"):
        mails = lab.write(f"{label}.mbox", make_mbox([make_mail() for _ in case[label]]))
        lab.run("import", "--feed", "test", "--category", label, mails)
    lab.run("run")

    for share, options in (("own", []), ("rare", ["--spam-share", "2%"])):
        result = lab.report("full", *options)[name]
        figures = {key: result["classifier"][key] for key in ("precision", "recall", "f1")}
        assert figures == pytest.approx(case[share])
        table = lab.run("report", "full", "--format", "csv", *options).stdout.splitlines()
        row = next(row for row in csv.DictReader(table) if name in next(iter(row.values())))
        expected = case[share] | {"auc": case["auc"]}
        assert {key: float(row[key]) for key in expected} == pytest.approx(expected)
    assert 100 - result["roc"]["one_minus_auc"] == pytest.approx(case["auc"])
    levels = [level["catch_rate"] for level in result["classifier"]["catch_at"]]
    assert levels == [None, None, *map(pytest.approx, case["catch_at"])]
    assert result["award"] == "none" and "did not run" in str(result["lacked"])
    lab.run("report", "full", "--spam-share", "0.1", expect=2)

    for command in (["report", "full"], ["diff", name, "strict"]):
        page = lab.run(*command, "--format", "markdown").stdout
        assert r"| @<!---->all\_\*\|w<!---->ww.x |" in page.replace("| 1 | ", "| ")
        assert "@all" not in page and re.search(r"^\|---\|--:\|", page, re.M)
