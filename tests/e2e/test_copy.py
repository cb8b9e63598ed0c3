"""What a filter is sent: the mail as it first arrived, and no earlier verdict."""

import base64
import subprocess
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path

import dkim
import pytest

from harness import make_mail
from harness.live import Live

FILES = Path(__file__).parent / "files"
PAT = "pat@corp.example"
FETCHED = "from mx by pc with IMAP (fetchmail-6.4); Fri, 06 Mar 2026 18:00:00 +0000\nReceived: "


@pytest.fixture
def sent(lab, fake_filter):
    """sent(mails) gives what the filter got of each. Keywords are the feed's settings."""

    def send(mails, settings=None, **feed):
        fake = fake_filter()
        lab.configure([fake.product()], [{"name": "test"} | feed], **settings or {})
        lab.import_mails([b"X-Number: %d\n" % n + mail for n, mail in enumerate(mails)])
        lab.run("run")
        return sorted(fake.received, key=lambda copy: copy.message.get("X-Number", ""))

    return send


def stamp(copy):
    """The lab's Received field: what it says of the client, and its time."""
    text, _, date = copy.message["Received"].rpartition(";")
    return text.partition("by mx.lab.test")[0], parsedate_to_datetime(date)


def test_the_labs_hop_bears_the_time_of_the_first_arrival(sent):
    outside = "from a.example ([203.0.113.9]) by mx; Mon, 02 Mar 2026 11:00:09 +0100"
    local = "from pc (localhost [127.0.0.1]) by mx; Mon, 02 Mar 2026 10:00:07 +0000"
    hops = [FETCHED + outside, FETCHED + local, "from a.example ([203.0.113.9]) by mx", None]

    copies = sent([make_mail(headers={"Received": hop}) for hop in hops])

    start = datetime(2026, 3, 2, 10, tzinfo=UTC)
    assert [(stamp(copy)[1] - start).seconds for copy in copies] == [9, 7, 0, 0]
    assert [len(copy.message.get_all("Received")) for copy in copies] == [1] * 4


def test_mail_of_unknown_origin_claims_no_client(sent):
    (copy,) = sent([make_mail(ip=None)])
    assert stamp(copy)[0] == "" and b"127.0.0.1" not in copy.data


def test_renewed_and_live_mail_bear_todays_time(lab, sent, fake_filter):
    (renewed,) = sent([make_mail()], {"renew_date": True})
    live = Live(lab, fake_filter())
    live.configure()
    live.serve()
    live.send()

    times = [stamp(renewed)[1], renewed.message["Date"].datetime, stamp(*live.fake.wait_for(1))[1]]
    assert all(datetime.now(UTC) - time < timedelta(minutes=10) for time in times)


def test_the_sender_is_the_one_before_any_forwarder(sent):
    forwarded = "SRS0=ab=cd=sender.example=ann@forwarder.example"
    sendmail = "from a.example ([203.0.113.9]) by mx for <b@c.example>; Mon, 2 Mar 2026 10:00:00"
    exim = "from [203.0.113.9] by mx with esmtp (Exim 4.96)\n\t(envelope-from <eve@exim.example>)"
    mails = [
        make_mail(
            sender=forwarded, headers={"Received": f"{sendmail} (envelope-from ann@a.example)"}
        ),
        make_mail(sender=forwarded, headers={"Received": exim}),
        make_mail(headers={"Return-Path": "<bounces@list.example>"}),
        make_mail(sender=""),
    ]
    senders = [copy.sender for copy in sent(mails)]
    assert senders == ["ann@a.example", "eve@exim.example", "bounces@list.example", ""]


def test_envelope_and_header_agree_where_they_did_and_only_there(sent):
    delivered = {"Delivered-To": PAT}
    copies = sent(
        [
            make_mail(to=f"Pat <{PAT.upper()}>", headers=delivered),
            make_mail(to="ann@corp.example", headers=delivered | {"Cc": f"b@c.example, {PAT}"}),
            make_mail(to="list@lists.example", headers=delivered),
        ]
    )

    (to,), (cc,), (blind,) = (copy.recipients for copy in copies)
    assert all(address.endswith("@lab.test") for address in (to, cc, blind))
    assert copies[0].message["To"] == f"Pat <{to}>"
    assert copies[1].message["To"] == "ann@corp.example"
    assert copies[1].message["Cc"] == f"b@c.example, {cc}"
    assert copies[2].message["To"] == "list@lists.example" and blind.encode() not in copies[2].data


def test_the_hop_knows_the_recipient_and_an_alias_keeps_its_domain(sent):
    hop = {"Received": f"from a.example ([203.0.113.9]) by mx for <{PAT}>; 2 Mar 2026 10:00 +0000"}

    blind, alias = sent(
        [make_mail(to=to, headers=hop) for to in ("a@b.example", "all@corp.example")]
    )

    assert (blind.message["To"], blind.message["Cc"]) == ("a@b.example", None)
    assert (alias.message["To"], alias.message["Cc"]) == ("all@corp.example", "all@lab.test")
    assert alias.recipients != ["all@lab.test"]


def test_a_lower_hop_names_the_labs_recipient_where_it_named_the_real_one(sent):
    hops = [("a.example ([203.0.113.9])", PAT), ("pc", PAT), ("pc", "list@lists.example")]
    fields = [f"from {client} by mx for <{to}>; 2 Mar 2026 10:00 +0000" for client, to in hops]

    (copy,) = sent([make_mail(headers={"Received": "\nReceived: ".join(fields)}, to="a@b.example")])

    assert copy.message.get_all("Received")[1:] == [
        fields[1].replace(PAT, *copy.recipients),
        fields[2],
    ]


def test_a_dkim_signature_stays_valid(sent):
    def openssl(command, given=None):
        return subprocess.check_output(["openssl", *command.split()], input=given)

    key = openssl("genrsa -traditional 1024")
    record = b"v=DKIM1; p=" + base64.b64encode(openssl("pkey -pubout -outform DER", key))
    mail = make_mail(to=PAT, headers={"X-Spam-Flag": "YES"}).replace(b"\n", b"\r\n")
    mails = [
        dkim.sign(mail, b"s", b"sender.example", key, include_headers=names.split()) + mail
        for names in (b"from subject date", b"from to date", b"from to cc")
    ]

    copies = sent(mails)

    assert all(dkim.verify(copy.data, dnsfunc=lambda *_, **__: record) for copy in copies)
    assert [copies[0].message["To"]] == copies[0].recipients
    assert [copies[1].message["Cc"]] == copies[1].recipients
    assert copies[2].message["Delivered-To"] == copies[2].message["To"] == PAT


VERDICTS = """X-Pm-Spamscore X-Gm-Spam X-MS-Exchange-CrossPremises-SCL X-Message-Delivery-Original
    SpamDiagnosticOutput X-SES-Spam-Verdict X-Yandex-Spam X-ICL-Score X-IronPort-AV X-Acme-Score
    X-Rspamd-Queue-Id X-Proofpoint-Virus-Version X-Authority-Analysis Authentication-Results"""


def test_no_earlier_verdict_goes_along(sent):
    mails = [(FILES / f"verdict-{name}.eml").read_bytes() for name in ("microsoft", "others")]
    marks = dict.fromkeys(VERDICTS.split(), "yes")
    mails.append(make_mail("[Suspected Spam] ***SPAM*** A note", headers=marks))

    for copy in sent(mails):
        assert {name for name in copy.message if name.startswith("X-")} == {"X-Number"}
        assert not set(marks) & set(copy.message) and copy.message["Subject"] == "A note"


def test_spamassassins_report_gives_way_to_the_mail_in_it(lab, sent):
    report = (FILES / "verdict-report-safe.eml").read_bytes().replace(b"A note", b"Wrapped", 1)
    forged = make_mail(headers={"Subject": None}).partition(b"From: ")[0] + report

    unwrapped, as_it_came = sent([report, forged])

    assert "203.0.113.8" in stamp(unwrapped)[0]
    assert unwrapped.message.get_content().strip() == "See https://offer.example/"
    assert "198.51.100.200" in stamp(as_it_came)[0] and as_it_came.message.is_multipart()
    particulars = lab.run("explain", 1).stdout.partition("stored")[0]
    assert "203.0.113.8" in particulars and "A note" in particulars


def test_list_mail_is_sent_as_its_author_sent_it(sent):
    mails = [path.read_bytes() for path in FILES.glob("unlist-*")]
    forged = (FILES / "unlist-forged-helo.eml").read_bytes()
    start, end = forged.index(b"[203.0.113.60]"), forged.index(b" id 3")
    for client in (b"(203.0.113.60)", b"(unknown [203.0.113.60])"):
        mails.append(forged[:start] + b"lists.forge.example %b by mx" % client + forged[end + 5 :])

    copies = sent(mails, unlist=True)

    assert len(copies) == 6
    for copy in copies:
        assert "203.0.113.60" in stamp(copy)[0] and copy.message["Subject"] == "Cheap parts"
        assert copy.message.get_content().strip() == "Hello."
        assert not [name for name in copy.message if name.startswith(("List-", "X-BeenThere"))]
