"""Each way in which Postfix with rspamd, and spampd, treat a mail gives the right outcome."""

import re
from email.utils import formatdate

import pytest

from harness import Lab, address, free_port, make_mail, wait_until
from harness.filters import make_certificate, outcomes_of
from labkit.postfix import Postfix
from labkit.recipe import RecipePostfix, RecipeRspamd
from labkit.rspamd import Rspamd
from labkit.spampd import Spampd

SPAM = "LAB-TEST-SPAM"
LONG_BODY = "A line of a long and dull report, which goes on for many pages.\n" * 1500
OLD_MARKS = {"X-Spam": "Yes", "X-Rspamd-Server": "old", "X-Spam-Checker-Version": "old"}


@pytest.fixture(scope="module")
def backend_port():
    return free_port()


@pytest.fixture(scope="module")
def rspamd():
    with Rspamd() as server:
        yield server


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def postfix(backend_port, rspamd, certificate):
    modes = {
        "proxy": "-o smtpd_upstream_proxy_protocol=haproxy",
        "starttls": "-o smtpd_tls_security_level=encrypt",
        "implicit": "-o smtpd_tls_wrappermode=yes",
    }
    settings = f"smtpd_tls_chain_files = {certificate}\nsmtp_tls_security_level = may"
    with Postfix(backend_port, rspamd.port, modes=modes, settings=settings) as server:
        yield server


@pytest.fixture
def lab(start, tmp_path, backend_port):
    lab = start(Lab(tmp_path / "lab"))
    lab.backend_port, lab.backend = backend_port, address(backend_port)
    return lab


def test_each_mode_of_postfix_with_rspamd(lab, postfix):
    expected = {
        "tag": ["passed", "passed", "marked", "marked"],
        "reject": ["passed", "passed", "rejected", "rejected"],
        "bounce": ["passed", "passed", "bounced", "bounced"],
        "fail_closed": ["undelivered"] * 4,
        "fail_open": ["unscanned"] * 4,
    }
    products = [postfix.product(mode) for mode in expected]
    lab.configure(products, keep_headers=["X-Spam*", "X-Rspam*"], retries=1)
    # rspamd gives the old marks 5 of the 6 points that make spam, and an old date one more.
    marked_before = make_mail(headers=OLD_MARKS | {"Date": formatdate()})
    mails = [make_mail(), marked_before, make_mail(SPAM), make_mail(SPAM, LONG_BODY)]
    sources = lab.import_mails(mails)

    lab.run("run")

    assert {mode: outcomes_of(lab, mode, sources) for mode in expected} == expected


def test_the_manuals_recipe_for_postfix_with_rspamd(lab, start):
    rspamd = start(RecipeRspamd())
    postfix = start(RecipePostfix(lab.backend_port, rspamd.port))
    lab.configure()
    lab.conf.write_text(lab.conf.read_text() + postfix.products())
    sources = lab.import_mails([make_mail(), make_mail(SPAM), make_mail(ip=None)])

    lab.run("check")
    lab.run("run")

    assert outcomes_of(lab, "postfix", sources) == ["passed", "rejected", "passed"]
    wait_until(lambda: "ip: 198.51.100.200," in rspamd.log(), "a scan from the origin")


def test_each_special_recipient(lab, postfix):
    expected = {
        "unknown": "rejected",
        "defer": "undelivered",
        "discard": "vanished",
        "hold": "vanished",
        "twice": "passed",
    }
    lab.configure([postfix.product("tag")], deadline="4s", retries=1)
    sources = lab.import_mails([make_mail(to=f"{user}@lab.test") for user in expected])

    lab.run("run")

    assert outcomes_of(lab, "tag", sources) == list(expected.values())
    result = lab.report("full")["tag"]
    assert result["returns"]["duplicate"] == 1
    assert result["rejections"] == [
        {"step": "rcpt", "cause": "recipient", "count": 1, "flagged": True}
    ]


def test_spam_from_the_null_sender_gets_no_notice(lab, postfix):
    lab.configure([postfix.product("bounce")], deadline="500ms")
    sources = lab.import_mails([make_mail(SPAM, sender="")], "spam")

    lab.run("run")

    assert outcomes_of(lab, "bounce", sources) == ["vanished"]
    assert "from=<>" in postfix.log()


@pytest.mark.parametrize(
    ("mail", "settings", "cause"),
    [
        (make_mail(), {"domain": "elsewhere.test"}, "relaying"),
        (make_mail(body=LONG_BODY * 115), {}, "size"),
        (make_mail(sender="a@sender..example"), {}, "syntax"),
        (make_mail(headers={"X": "y" + "\nReceived: by a.example" * 56}), {}, "hops"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_that_is_not_about_spam_is_flagged(lab, postfix, mail, settings, cause):
    lab.configure([postfix.product("plain")], **settings)
    sources = lab.import_mails([mail], "spam")

    lab.run("run")

    assert outcomes_of(lab, "plain", sources) == ["rejected"]
    result = lab.report("full")["plain"]
    assert [r["cause"] for r in result["rejections"]] == [cause] and not result["reliable"]


def test_the_origin_reaches_rspamd(lab, postfix, rspamd):
    ways = {"xclient": "tag", "proxy-v1": "proxy", "proxy-v2": "proxy"}
    lab.configure([postfix.product(mode, name=way, origin=way) for way, mode in ways.items()])
    addresses = ["198.51.100.77", "2001:db8::77"]
    lab.import_mails([make_mail(ip=ip) for ip in addresses])

    lab.run("run")

    assert {trial["outcome"] for trial in lab.trials()} <= {"passed", "marked"}
    for ip in addresses:
        wait_until(lambda ip=ip: rspamd.log().count(f"ip: {ip},") == len(ways), f"scans from {ip}")


def test_the_preset_fits_rspamc(lab, rspamd):
    port = free_port()
    lab.spawn(
        "wrap", "--listen", address(port), "--to", lab.backend, "--", *rspamd.rspamc, ports=[port]
    )
    lab.configure([{"name": "rspamc", "preset": "rspamd", "server": address(port)}])
    sources = lab.import_mails([make_mail(), make_mail(SPAM)])

    lab.run("run")

    assert outcomes_of(lab, "rspamc", sources) == ["passed", "marked"]
    ham, spam = lab.trials()
    assert ham["score"] < 6 and spam["score"] >= 100
    evidence = lab.run("explain", ham["id"]).stdout
    assert "X-Spam-Symbols" in evidence and "HOSTNAME_UNKNOWN" not in evidence


def test_xforward_reaches_postfixs_log(lab, postfix):
    lab.configure([postfix.product("tag", origin="xforward")])
    lab.import_mails([make_mail(ip="198.51.100.78")])

    lab.run("run")

    wait_until(lambda: "orig_client=mail.sender.example[198.51.100.78]" in postfix.log())


def test_tls_in_both_directions(lab, postfix, certificate):
    trust = {"tls_ca": certificate, "tls_name": "mx.test"}
    products = [
        postfix.product("starttls", tls="required", **trust),
        postfix.product("implicit", tls="implicit", **trust),
        postfix.product("starttls", name="untrusted", tls="required", retries=0),
    ]
    lab.configure(products, tls="required", tls_cert=certificate)
    lab.import_mails([make_mail()])

    assert "untrusted cannot be reached" in lab.run("run", expect=1).stderr

    assert {trial["product"]: trial["outcome"] for trial in lab.trials()} == {
        "starttls": "passed",
        "implicit": "passed",
        "untrusted": "pending",
    }


def test_check_tells_working_modes_from_broken_ones(lab, postfix):
    modes = ["tag", "reject", "bounce", "fail_closed", "fail_open"]
    preset = {"preset": "rspamd", "spam_if": None, "scanned_if": None}
    products = [postfix.product(mode, **preset) for mode in modes]
    lab.configure([*products, postfix.product("tag", name="ruleless", spam_if=None)])

    output = lab.run("check", expect=1).stdout

    sections = dict(zip([*modes, "ruleless"], output.split("\n\n"), strict=False))
    assert [name for name in sections if "NOT FIT" not in sections[name]] == modes[:3]
    for mode, outcome in {"tag": "marked", "reject": "rejected", "bounce": "bounced"}.items():
        assert "GTUBE     rejected" in sections[mode] and f"spammy    {outcome}" in sections[mode]
    assert 'spam_if = ( { header = "X-Spam"; match = "^Yes\\\\b"; } );' in sections["ruleless"]


@pytest.mark.parametrize("wrap", [False, True], ids=["tags", "wraps"])
def test_spamassassin(lab, start, wrap):
    spampd = start(Spampd(lab.backend_port, wrap=wrap))
    preset = {"preset": "spamassassin", "spam_if": None, "scanned_if": None}
    lab.configure([spampd.product(**preset)], keep_headers=["X-Spam*"])
    mails = [
        make_mail(),
        make_mail(headers=OLD_MARKS | {"X-Spam-Flag": "YES"}),
        make_mail(SPAM),
        make_mail(SPAM, sender=""),
        make_mail(SPAM, LONG_BODY),
        make_mail(body=LONG_BODY, headers=OLD_MARKS | {"X-Spam-Flag": "YES"}),
    ]
    sources = lab.import_mails(mails)

    lab.run("run")

    outcomes = outcomes_of(lab, "spamassassin", sources)
    assert outcomes == ["passed", "passed", "marked", "marked", "unscanned", "unscanned"]
    assert re.findall(r"(\w+) +marked", lab.run("check").stdout) == ["GTUBE", "spammy"]
