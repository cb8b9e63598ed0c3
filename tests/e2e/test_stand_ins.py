"""What was not recorded, and a mail's age, cost nothing with real filters, by any transport."""

from email.utils import formatdate

import pytest

from harness import make_mail
from labkit.postfix import Postfix
from labkit.rspamd import Rspamd
from labkit.spamd import Spamd

OLD = "Mon, 02 Mar 2026 10:00:05 +0000"
POSTFIX = "from mail.sender.example ({} [203.0.113.7]) by mx.corp.example (Postfix) with ESMTPS"
NAMED = POSTFIX.format("mail.sender.example")
EXCHANGE = (
    "from mail.sender.example (203.0.113.7) by A.mail.protection.outlook.com (10.167.18.105)\n"
    " with Microsoft SMTP Server (version=TLS1_3, cipher=TLS_AES_256_GCM_SHA384) id 15.20.9499.1"
)
REPORT = "X-Forefront-Antispam-Report"


def arrived(hop, date=None, subject="Parts", **fields):
    date = date or formatdate()
    return make_mail(subject, headers={"Received": f"{hop}; {date}", "Date": date} | fields)


def test_each_transport_charges_only_what_is_known(lab, start):
    # LAB_NEAR leaves a mail less than the point for an old Date below rspamd's threshold.
    rspamd = start(Rspamd(regexp='LAB_NEAR { re = "Subject=/Near/H"; score = 5.5; }'))
    spamd = start(Spamd(rules="report_safe 0"))
    postfix = start(Postfix(lab.backend_port, rspamd.port))
    products = [
        {"name": "spamd", "type": "spamd", "server": spamd.address},
        {"name": "spamc", "type": "command", "preset": "spamassassin", "command": spamd.spamc},
        {"name": "rspamd", "type": "rspamd", "server": rspamd.scanner},
        {"name": "milter", "type": "milter", "preset": "rspamd", "server": rspamd.address},
        postfix.product("tag", name="xclient", preset="rspamd", origin="xclient"),
        postfix.product("tag", name="smtp", preset="rspamd"),
        {"name": "http", "type": "http", "url": f"http://{rspamd.scanner}/checkv2"}
        | {"input": "mail", "score_from": "/score", "threshold": 6},
    ]
    lab.configure(products)
    mails = {
        "named": arrived(NAMED),
        "exchange": arrived(EXCHANGE),
        "old": arrived(NAMED, OLD),
        "near": arrived(NAMED, OLD, "Near"),
        "nameless": arrived(POSTFIX.format("unknown")),
        "noted": arrived(EXCHANGE, **{REPORT: "CIP:203.0.113.7;PTR:InfoDomainNonexistent;"}),
        "stale": arrived(NAMED, Date=OLD),
        "row": b"Content-Type: text/plain; charset=utf-8\nMIME-Version: 1.0\n\nSome text.\n",
    }
    kind_of = dict(zip(lab.import_mails(mails.values()), mails, strict=True))

    lab.run("run")

    trials = {(t["product"], kind_of[t["source"]]): t for t in lab.trials("--track", "full")}
    for product in (product["name"] for product in products):
        score = {kind: trials[product, kind]["score"] for kind in mails}
        named = pytest.approx(score["named"], abs=0.01)
        assert score["exchange"] == named and score["old"] == named, (product, score)
        assert score["stale"] > score["named"] + 0.9 and score["row"] <= 0, (product, score)
        assert trials[product, "near"]["outcome"] == "passed", product
        # Without XCLIENT, rspamd behind Postfix takes the lab for the client.
        if product not in ("smtp", "http"):
            assert min(score["nameless"], score["noted"]) > score["named"] + 2, (product, score)
    assert "> Settings: " in lab.run("explain", "4").stdout
    said = {warning["code"]: warning["text"] for warning in lab.json("report", "full")["warnings"]}
    assert "of the reverse name to 1 mail (12 %" in said["not_recorded"]


@pytest.mark.parametrize(
    "fields, name",
    [
        ({REPORT: "CIP:203.0.113.7;CTRY:US;\n PTR:out.real.example;CAT:NONE"}, "out.real.example"),
        ({REPORT: "CIP:255.255.255.255;PTR:out.real.example;"}, "mail.sender.example"),
        ({REPORT + "-Untrusted": "CIP:203.0.113.7;PTR:a.example;"}, "mail.sender.example"),
    ],
)
def test_the_name_that_microsoft_noted_is_used(lab, fake_filter, fields, name):
    fake = fake_filter()
    lab.configure([fake.product()])
    lab.import_mails([arrived(EXCHANGE, **fields)])

    lab.run("run")

    assert fake.received[0].message["Received"].startswith(f"from {name} (HELO mail.sender.example")
