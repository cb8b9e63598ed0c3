"""Finding campaigns, labelling them, and gates that count each once."""

import email.message
import random

import pytest

from harness import make_mail
from planned import Planned, PlannedFilter, altered, checked_report, import_plan, prose


def sizes(lab, *args):
    return [each["size"] for each in lab.json_lines("campaigns", "--format", "json", *args)]


def with_attachment(name, content, kind="application/octet-stream", **parts):
    mail = email.message.EmailMessage()
    mail["Subject"] = parts.get("subject", "See the file")
    mail.set_content(parts.get("body", ""))
    mail.add_attachment(content, *kind.split("/"), filename=name)
    return bytes(mail)


def test_copies_are_one_campaign_whoever_sends_them_and_however_they_are_dressed(lab):
    chance, text = random.Random(1), prose("offer", 120)
    copies = [
        make_mail(f"Offer {n}", altered(text, chance), sender=f"{n}@{n}.example", ip=f"192.0.2.{n}")
        for n in range(1, 21)
    ]
    page = "<p>" + text.replace(" ", " <b></b>") + "</p><style>p { color: red }</style>"
    copies.append(make_mail(body=page, headers={"Content-Type": "text/html"}))
    lab.import_mails(copies + [make_mail(body=prose(n)) for n in range(3)], "spam")
    assert sizes(lab) == [21, 1, 1, 1]


def test_mail_without_text_is_known_by_its_links_and_files(lab):
    mails = [with_attachment("a.bin", b"the same", subject=f"Invoice {n}") for n in range(4)]
    mails += [make_mail(f"Look {n}", "", links=[f"http://pills.example/{n}"]) for n in range(3)]
    mails += [make_mail("Lunch?", "Today\n"), make_mail("Minutes", "Enclosed\n")]
    lab.import_mails(mails, "spam")
    assert sizes(lab) == [4, 3, 1, 1]


def test_a_thread_is_no_campaign(lab):
    footer = "_" * 40 + "\n" + prose("the list's footer", 60)
    mails, quoted = [], ""
    for n in range(10):
        own = prose(f"reply {n}", 20)
        headers = {"List-Post": "<mailto:list@lists.example>", "In-Reply-To": f"<{n}@a.example>"}
        mails.append(make_mail("Re: plans", own + quoted + footer, headers=headers))
        quoted = "".join(f"> {line}\n" for line in (own + quoted).splitlines())
    lab.import_mails(mails)
    assert sizes(lab) == [1] * 10


@pytest.fixture
def flood(lab, start):
    """One campaign of 30 mails, 1 to 30, that `slow` begins to catch on its third day."""
    server = start(PlannedFilter(lab.backend_port))
    lab.configure([server.product("quick"), server.product("slow")])
    plan = [
        Planned("spam", "quick" + " slow" * (n >= 20), day=2 + n // 10, campaign="flood")
        for n in range(30)
    ]
    plan[0].more = {"subject": "Confidential"}
    import_plan(lab, plan + [Planned("spam", "quick slow") for _ in range(5)])
    import_plan(lab, [Planned("ham") for _ in range(5)])
    lab.run("run")
    return lab


def test_campaigns_are_listed_with_each_products_catch_rate(flood):
    first = flood.json_lines("campaigns", "--format", "json", "--category", "spam")[0]
    assert first == first | {"campaign": 1, "size": 30, "subject": "Confidential"}
    assert (first["first"][:10], first["last"][:10]) == ("2026-03-02", "2026-03-04")
    assert first["catch_rates"] == {"quick": 100, "slow": pytest.approx(100 / 3)}
    assert "fine.example" in first["domains"]
    assert len(flood.trials("--campaign", 1, "--product", "slow")) == 30
    assert sizes(flood, "--product", "slow", "--misjudged") == [20]


def test_a_report_names_the_missed_campaign_and_cannot_tell_from_one(flood):
    report = checked_report(flood, "full")
    assert report["mail"]["campaigns"] == {"spam": 6, "legitimate": 5}
    missed = {"campaign": 1, "mails": 30, "missed": 20, "time_to_catch": None}
    assert report["products"]["slow"]["missed_campaigns"] == [missed]
    (pair,) = report["comparisons"]
    assert pair["spam"]["p"] == 1 and "too few causes" in pair["text"]
    assert "Confidential" in flood.run("report", "full", "--all").stdout
    for form in "text", "json", "html":
        assert (
            "Confid"
            not in flood.run("report", "full", "--all", "--public", "--format", form).stdout
        )


def test_strict_gates_count_mails(flood):
    flood.run("diff", "quick", "slow", "--fail-if-worse", "--max-new-fp", 0)
    flood.run("diff", "quick", "slow", "--max-new-misses", 20)
    refusal = flood.run("diff", "quick", "slow", "--max-new-misses", 19, expect=1)
    assert "20 new misses" in refusal.stderr
    flood.run("label", "--campaign", 1, "ham")
    flood.run("diff", "slow", "quick", "--max-new-fp", 19, expect=1)


def test_a_report_fails_under_a_score(flood):
    flood.run("report", "full", "--product", "quick", "--fail-under", 100)
    assert "slow" in flood.run("report", "full", "--fail-under", 99, expect=1).stderr


def test_an_unfinished_run_passes_no_gate(flood):
    flood.run("run", "--name", "begun", "--limit", 3)
    assert "unfinished" in flood.run("diff", "default", "begun", "--fail-if-worse", expect=1).stderr
    flood.run("report", "full", "--run", "begun", "--fail-under", -1000, expect=1)


def test_a_finished_run_says_how_to_start_afresh(flood):
    said = flood.run("run").stderr
    assert "nothing left to do" in said and "--name" in said


def labels(lab):
    return [",".join(trial["categories"]) for trial in lab.trials("--product", "quick")]


def test_one_key_decides_a_campaign_and_one_undoes_it(flood):
    before = labels(flood)
    (line,) = flood.run("review", "--list").stdout.splitlines()
    assert line.endswith("a campaign of 30 mails")
    assert "0 decisions recorded" in flood.run("review", input="pzq").stdout
    assert labels(flood) == before
    flood.run("review", input="p")
    assert labels(flood) == ["spam,phishing"] * 30 + before[30:]
    flood.run("label", "--undo")
    assert labels(flood) == before
    flood.run("exclude", "--campaign", 1)
    assert flood.json("report", "full")["left_out"]["excluded"] == 30


def test_a_campaigns_label_spares_a_persons_and_the_other_side(lab):
    notice = prose("your statement is ready", 60)
    lab.import_mails([make_mail(body=notice) for _ in range(5)], "ham")
    lab.import_mails([make_mail(body=notice)], "spam")
    lab.run("label", 2, "newsletter")

    def categories():
        return [mail["categories"][-1] for mail in lab.trials()]

    assert lab.run("label", "--campaign", 1, "malware").stdout == "mail 6: spam -> spam,malware\n"
    lab.run("label", "--undo")
    said = lab.run("label", "--campaign", 1, "phishing")
    assert said.stdout == "mail 6: spam -> spam,phishing\n"
    assert "1 that a person has decided, and 4 on the other side" in said.stderr
    said = lab.run("label", "--campaign", 1, "phishing", "--overrule", "--dry-run").stdout
    assert said.startswith("deciding mail 1 and 5 more of its campaign, until now 5 legitimate and")
    assert categories() == ["ham", "newsletter", "ham", "ham", "ham", "phishing"]
    lab.run("label", "--campaign", 1, "phishing", "--overrule")
    assert categories() == ["phishing"] * 6


def test_a_key_decides_only_mail_like_that_shown_and_undoes_only_its_own(lab):
    notice = prose("your statement is ready", 60)
    lab.import_mails([make_mail(body=notice) for _ in range(2)], "ham")
    lab.import_mails([make_mail(body=body) for body in (notice, notice, prose(1), prose(2))], None)
    lab.run("label", 1, "newsletter")

    assert "mail 3 and 1 more of its campaign" in lab.run("review", input="pq").stdout
    said = lab.run("review", input="xbxzzq").stdout
    assert "undone for 1 mail, mail 5: " in said and "nothing to undo" in said
    labelled = [mail["categories"][-1:] for mail in lab.trials()]
    assert labelled == [["newsletter"], ["ham"], ["phishing"], ["phishing"], [], []]


def test_a_feeds_rules_test_links_and_attachments(lab):
    rules = [
        {"link_domain": r"(^|\.)bank-login\.example$", "category": "phishing"},
        {"attachment_name": r"\.exe$", "category": "spam,malware"},
        {"attachment_type": "application/x-msdownload", "category": "spam,malware"},
    ]
    lab.configure(feeds=[{"name": "traps", "category": "spam", "rules": rules}])
    mails = [
        make_mail(links=["http://www.bank-login.example/"]),
        with_attachment("Invoice.EXE", b"MZ"),
        with_attachment("invoice", b"MZ", "application/x-msdownload"),
        with_attachment("notes.txt", b"about bank-login and .exe"),
    ]
    lab.import_mails(mails, None, "traps")
    expected = ["spam,phishing", "spam,malware", "spam,malware", "spam"]
    assert [",".join(mail["categories"]) for mail in lab.trials()] == expected
