"""What the receiving side added is found in the mail itself, and dropped."""

import random
from email.header import Header, decode_header, make_header

import pytest

from harness import make_mail

TAGS = [
    "[SPAM {}.3] {}",
    "***SPAM({}.3)*** {}",
    "SPAM: {1}",
    "[Spam-Verdacht] {1}",
    "[EXTERNAL] [SPAM] {1}",
    "+++ Roskaposti {} +++ {}",
    "【迷惑メール】{1}",
]


def mail_of(number, subject, **fields):
    """Each from a sender of its own."""
    fields = {name.replace("_", "-"): value for name, value in fields.items()}
    sender, ip = f"ann@sender{number}.example", f"203.0.113.{number + 1}"
    return make_mail(subject, f"{number}\n", sender=sender, ip=ip, headers=fields)


@pytest.fixture
def sent(lab, fake_filter):
    """sent(ham, junk) gives the header that the filter got of each, in that order."""

    def send(ham, junk, **settings):
        fake = fake_filter()
        lab.configure([fake.product()], **settings)
        lab.import_mails(ham, "ham")
        lab.import_mails(junk, "spam")
        lab.run("run")
        copies = [copy.message for copy in fake.received]
        return sorted(copies, key=lambda copy: int(copy.get_payload()))

    return send


def subject_of(copy):
    return str(make_header(decode_header(copy["Subject"])))


def test_tags_on_junk_are_dropped_in_any_form(lab, sent):
    chance = random.Random(1)
    tagged = [tag.format(chance.randrange(5, 30), "Größe 4") for tag in TAGS * 5]
    encoded = [Header(subject, "utf-8").encode() for subject in tagged]
    subjects = [s.replace("Größe 4", "Parts") for s in tagged if s.isascii() or "【" not in s]
    junk = [mail_of(20 + n, subject) for n, subject in enumerate(encoded + subjects)]
    ham = [mail_of(n, "Re: [SPAM] what is it?" if n else "[urgent] Parts") for n in range(10)]

    copies = [subject_of(copy) for copy in sent(ham, junk)]

    assert copies[:10] == ["[urgent] Parts"] + ["Re: [SPAM] what is it?"] * 9
    assert copies[10:] == ["Größe 4"] * len(encoded) + ["Parts"] * len(subjects)
    assert "stands on the feed's junk alone" in lab.run("explain", "11").stdout


def test_fields_are_dropped_unless_they_are_the_senders_or_kept(lab, sent):
    signature = "v=1; d=sender.example; h=from:X-ESET-AS; b=x"
    everywhere = {"X_ESET_AS": "R=OK", "X_Mailer": "Mutt", "X_Kept": "yes"}
    ham = [mail_of(n, "[Extern] Hi", **everywhere) for n in range(10)]
    ham[0] = mail_of(0, "Hi", DKIM_Signature=signature, **everywhere)
    junk = [
        (b"X-Door: 1\n" if n < 5 else b"")
        + mail_of(10 + n, "[Quarantäne] Hi", **everywhere, X_Mlf_Threat="junk" if n % 2 else None)
        for n in range(19)
    ]
    junk.append(mail_of(29, "[Quarantäne] Hi", X_Own="1"))

    copies = sent(ham, junk, keep_headers=["x-kept", "Subject: [Extern]"])

    names = [{name for name in copy if name.startswith("X-")} for copy in copies]
    assert names[0] == {"X-ESET-AS", "X-Mailer", "X-Kept"}
    assert names[1:] == [{"X-Mailer", "X-Kept"}] * 28 + [{"X-Own"}]
    assert [subject_of(copy) for copy in copies[1:]] == ["[Extern] Hi"] * 9 + ["Hi"] * 20
    assert "on the mail of many unrelated senders" in lab.run("explain", "2").stdout


def test_lists_and_mail_that_no_server_received_keep_what_they_have(sent):
    listed = [mail_of(n, "[dev] Hi", List_Id="<dev.example>", X_Own="1") for n in range(8)]
    unsent = [mail_of(8 + n, "[dev] Hi", Received=None, X_Own="1") for n in range(8)]

    copies = sent(listed, unsent)

    assert [(copy["Subject"], copy["X-Own"]) for copy in copies] == [("[dev] Hi", "1")] * 16
