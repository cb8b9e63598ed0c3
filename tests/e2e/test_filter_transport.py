"""What reaches a filter, and how."""

import base64
import random
import re
import subprocess
import time

import dkim

from harness import HANG, address, free_port, make_mail, mark_spam, send_mail

STAMP = re.compile(rb"Received: [^\r]*(\r\n\t[^\r]*)*\r\n")
ID = r"id \d{20}\.\d{3}"


def without_stamp(data):
    return data[STAMP.match(data).end() :]


def test_the_origin_in_headers(lab, fake_filter):
    settings = {
        "method": {},
        "postfix": {"received": "postfix", "forwarded_for": True},
        "own": {"received": "from [{ip}] by {hostname} id {id}"},
    }
    filters = {name: fake_filter() for name in settings}
    lab.configure([filters[name].product(name, **settings[name]) for name in settings])
    hop = "from pc.example (rdns.example [198.51.100.9]) by mx.collector.example; 2 Mar 2026"
    lab.import_mails([make_mail(headers={"Received": hop})])

    lab.run("run")

    got = {name: fake.received[0] for name, fake in filters.items()}
    assert re.match(
        r"from rdns\.example \(HELO pc\.example \[198\.51\.100\.9\]\) by mx\.lab\.test \(spamlab\) "
        rf"with ESMTP {ID}; \w{{3}}, ",
        got["method"].message["Received"],
    )
    assert got["postfix"].message["Received"].startswith("from pc.example (rdns.example [198.51")
    assert re.fullmatch(
        rf"from \[198.51.100.9\] by mx.lab.test {ID}", got["own"].message["Received"]
    )
    assert [d.message["X-Forwarded-For"] for d in got.values()] == [None, "198.51.100.9", None]
    assert {(d.helo, d.sender, *d.recipients) for d in got.values()} == {
        ("mx.lab.test", "alice@sender.example", "bob@lab.test")
    }


def test_any_body_arrives_byte_for_byte_with_its_line_ends_mended(lab, fake_filter):
    pieces = [b".", b"..", b"\r\n", b"\n", b"\r", b"text ", b"\xff\xfe", b"\0", b"x" * 1200, b"\t"]
    pick = random.Random(3)
    head = b"Date: Mon, 2 Mar 2026 10:00:00 +0000\r\nSubject: Any\r\n"
    head += b"From: a@x.example\r\nTo: b@lab.test\r\nMessage-ID: <%d@x.example>\r\n\r\n"
    mails = [head % i + b"".join(pick.choices(pieces, k=pick.randrange(40))) for i in range(100)]
    filters = [fake_filter(), fake_filter(ehlo="502 5.5.1 Say HELO")]
    lab.configure([fake.product(f"fake{i}") for i, fake in enumerate(filters)])
    lab.import_mails(mails)

    lab.run("run")

    mended = [re.sub(rb"\r*\n|\r+\Z|\r", b"\r\n", mail) for mail in mails]
    expected = sorted(mail.removesuffix(b"\r\n") + b"\r\n" for mail in mended)
    for fake in filters:
        assert sorted(without_stamp(d.data) for d in fake.received) == expected


def test_a_dkim_signature_still_verifies(lab, fake_filter):
    key = subprocess.check_output(["openssl", "genrsa", "-traditional", "2048"])
    public = subprocess.check_output(["openssl", "pkey", "-pubout", "-outform", "DER"], input=key)
    record = b"v=DKIM1; p=" + base64.b64encode(public)
    mail = make_mail("Folded\n\tand  spaced ", ".dot\nspace at the end \n\ncafé\n", ip=None)
    mail = mail.partition(b"\n")[2].replace(b"\n", b"\r\n")
    signature = dkim.sign(mail, b"s", b"sender.example", key, canonicalize=(b"simple", b"simple"))
    collected = b"From a Mon Mar  2 10:00:05 2026\r\nStatus: RO\r\nX-Spam-Flag: YES\r\n"
    fake = fake_filter()
    lab.configure([fake.product()])
    lab.import_mails([(collected + signature + mail + b"\n").replace(b"\r\n", b"\n")])

    lab.run("run")

    data = fake.received[0].data
    assert without_stamp(data) == signature + mail
    assert dkim.verify(data, dnsfunc=lambda *_, **__: record)


def test_the_password_reaches_the_filter_and_nothing_else(lab, fake_filter):
    token = base64.b64encode(b"\0lab\0open sesame").decode()
    offer = "250-fake.example\r\n250 AUTH PLAIN"
    good = fake_filter(ehlo=offer, auth="235 2.7.0 Welcome")
    bad = fake_filter(ehlo=offer, auth=f"535 5.7.8 {token} is wrong")
    login = {"user": "lab", "password_env": "SECRET", "retries": 0}
    lab.configure([good.product("good", **login), bad.product("bad", **login)])
    lab.import_mails([make_mail()])

    assert "SECRET" in lab.run("run", expect=2).stderr
    done = lab.run("run", env={"SECRET": "open sesame"})

    assert f"AUTH PLAIN {token}" in good.commands
    outcomes = {trial["product"]: trial["outcome"] for trial in lab.trials()}
    assert outcomes == {"good": "passed", "bad": "undelivered"}
    shown = done.stderr + lab.run("explain", 1).stdout
    assert "AUTH PLAIN ***" in shown and token not in shown


def test_local_and_hosted_products_have_their_own_addresses(lab, fake_filter):
    local, hosted = fake_filter(), fake_filter()
    hosted.backend_port = free_port()
    lab.configure(
        [local.product("local"), hosted.product("hosted", hosted=True, tls="none")],
        source="127.0.0.11",
        hosted={"source": "127.0.0.12", "backend": [address(hosted.backend_port)]},
    )
    lab.import_mails([make_mail()])

    lab.run("run")

    assert [fake.received[0].client for fake in (local, hosted)] == ["127.0.0.11", "127.0.0.12"]
    assert [trial["outcome"] for trial in lab.trials()] == ["passed", "passed"]


def test_a_source_address_that_is_not_the_machines_is_a_wrong_setting(lab, fake_filter):
    lab.configure([fake_filter().product(source="192.0.2.1")])
    lab.import_mails([make_mail()])

    assert "cannot send from 192.0.2.1" in lab.run("run", expect=2).stderr


def test_the_back_end_turns_strangers_away(lab, fake_filter):
    refusals = []

    def try_to_return(delivery):
        try:
            send_mail(lab.backend_port, mark_spam(delivery))
        except OSError as refusal:
            refusals.append(refusal.smtp_code)

    fake = fake_filter(change=try_to_return, early=True)
    lab.configure([fake.product()], clients=["127.0.0.9"], deadline="100ms")
    lab.import_mails([make_mail()])

    lab.run("run")

    assert refusals == [554] and lab.trials()[0]["outcome"] == "vanished"


def test_connections_are_reused_up_to_a_limit(lab, fake_filter):
    fake = fake_filter(early=True)
    lab.configure([fake.product(concurrency=1, mails_per_connection=4)])
    lab.import_mails([make_mail() for _ in range(12)])

    lab.run("run")

    transactions = "".join(c[0] for c in fake.commands if c[:4] in ("EHLO", "MAIL")).split("E")
    assert max(map(len, transactions)) == 4 and len(fake.received) == 12


def test_the_rate_limit_holds(lab, fake_filter):
    fake = fake_filter()
    lab.configure([fake.product(rate=5)])
    lab.import_mails([make_mail() for _ in range(6)])
    started = time.monotonic()

    lab.run("run")

    assert time.monotonic() - started >= 1 and len(fake.received) == 6


def test_a_hung_product_holds_up_no_other(lab, fake_filter):
    hung, quick = fake_filter(greeting=HANG), fake_filter()
    lab.configure([hung.product("hung"), quick.product("quick")])
    lab.import_mails([make_mail() for _ in range(30)])

    run = lab.spawn("run")

    run.wait_for(lambda: len(quick.returned) == 30)
    assert set(lab.outcomes("hung").values()) == {"pending"}


def test_a_hosted_filter_gets_no_mail_in_the_clear(lab, fake_filter):
    hosted = fake_filter()
    lab.configure([hosted.product("hosted", hosted=True, retries=0)])
    (source,) = lab.import_mails([make_mail()])
    lab.run("run", expect=None)
    assert hosted.commands and not any(line.startswith("MAIL") for line in hosted.commands)
    assert lab.outcomes("hosted")[source] in ("undelivered", "pending")
    assert "STARTTLS" in lab.run("explain", 1).stdout
