"""What lists and APIs are asked about, and what they never get to see."""

import base64
import hashlib
from email.message import EmailMessage
from urllib.parse import unquote

import pytest

from fake_lists import FakeApi, FakeDns, codes, import_ips, look_up, outcomes, zone
from harness import make_mail

LISTED, CLEAR = codes("127.0.0.2"), (200, {"score": 0})
RESET = "https://shop.example/reset?token=s3cret"
INNER = ["intranet.corp.local", "wiki.internal", "nas.lan", "printer.home.arpa", "intranet"]


def sha1(text):
    return hashlib.sha1(text.encode()).hexdigest()


def asked(server):
    """Without the zone and the standard test points."""
    names = {name.removesuffix(".bl.test") for name in server.names()}
    return names - {"test", "invalid", sha1("invalid@invalid")}


def test_the_name_under_a_shared_host_is_asked_too(lab, start):
    server = start(FakeDns(zone({"evil.blogspot.com": LISTED})))
    lab.configure([server.product(input="domain", sources=["from"])])
    mails = [
        make_mail(links=["http://www.evil.blogspot.com/x"], sender="a@mail.shop.example"),
        make_mail(links=["http://good.blogspot.com/"], sender="a@news.github.io"),
    ]
    lab.import_mails(mails, "spam")
    lab.run("run")
    assert outcomes(lab, "list") == ["listed", "clear"]
    tenants = {"evil.blogspot.com", "good.blogspot.com", "news.github.io"}
    assert asked(server) == tenants | {"blogspot.com", "github.io", "shop.example"}
    found = look_up(lab, "http://evil.blogspot.com/")
    assert found == {"blogspot.com": "clear", "evil.blogspot.com": "listed"}


@pytest.mark.parametrize("kind", ["domain", "host", "url", "email"])
def test_no_product_is_asked_about_an_inner_name(lab, start, kind):
    api = start(FakeApi(lambda _: CLEAR))
    sources = {"sources": ["sender", "from", "reply_to"]} if kind in ("domain", "host") else {}
    lab.configure([api.product(input=kind, **sources)])
    lab.import_mails(
        make_mail(links=[f"http://{host}/a"], sender=f"a@{host}", headers={"Reply-To": f"b@{host}"})
        for host in INNER
    )
    lab.run("run")
    assert outcomes(lab, "api") == ["nothing_to_ask"] * len(INNER)
    assert "inner name" in lab.run("lookup", "http://nas.lan/", "a@nas.lan", expect=1).stderr
    assert api.asked == []


@pytest.mark.parametrize(
    ("settings", "whole"),
    [
        ({}, True),
        ({"url_queries": False}, False),
        ({"hosted": True}, False),
        ({"hosted": True, "url_queries": True}, True),
        ({"url": "http://api.example/{item}"}, False),
        ({"url": "http://192.0.2.1/{item}", "url_queries": True}, True),
    ],
)
def test_an_outside_api_gets_no_query_unless_its_settings_say_so(lab, start, settings, whole):
    api = start(FakeApi(lambda _: CLEAR))
    lab.configure([api.product(input="url", proxy=api.base, **settings)])
    lab.import_mails([make_mail(links=[RESET, RESET + "2"])], "ham")
    lab.import_mails([make_mail(links=[RESET])], "spam")
    which = "with their queries" if whole else "without their queries"
    assert which in lab.run("run", "--dry-run").stdout
    lab.run("run")
    sent = sorted(unquote(request.path.rpartition("/")[2]) for request in api.asked)
    assert sent == ([RESET, RESET, RESET + "2"] if whole else ["https://shop.example/"] * 2)
    assert which in " ".join(lab.run("report", "partial", "--all").stdout.split())
    assert lab.report("partial")["api"]["url_queries"] is whole


def test_a_list_of_urls_that_is_shown_no_paths_loses_to_nobody(lab, start):
    api = start(FakeApi(lambda request: (200, {"score": 100 * ("prize" in request.path)})))
    lab.configure(
        [
            api.product("shown", "url"),
            api.product("blind", "url", hosted=True),
            api.product("of-hosts", "host", hosted=True),
        ]
    )
    for category, page in (("spam", "prize"), ("ham", "news")):
        links = (f"http://{category}{n}.example/{page}" for n in range(12))
        lab.import_mails([make_mail(links=[link]) for link in links], category)
    lab.run("run")
    report = lab.json("report", "partial")
    ranked = {product["name"] for product in report["products"] if product["rank"]}
    assert ranked == {"shown", "of-hosts"}
    (control,) = [control for control in report["fairness"] if not control["passed"]]
    assert (control["control"], control["product"]) == ("paths", "blind")
    assert "url_queries = true" in control["text"]


@pytest.mark.parametrize("kind", ["url", "host"])
def test_an_outside_api_gets_no_path_no_token_and_no_inner_name(lab, start, kind):
    hosts = {
        "https://pat:pw@a.example/room/correct-horse-battery": "a.example",
        "https://www2.my-shop.example/cart.jsp;jsessionid=A1B2": "www2.my-shop.example",
        "https://www.u8f3k2x9.click.b.example/": "click.b.example",
        "https://3f2504e0-4f89-11d3.c.example?to=pat": "c.example",
        "https://a9zk.x7k2q.blogspot.com/": "x7k2q.blogspot.com",
        "https://x7k2q.example/": "x7k2q.example",
        "https://www.google.com/amp/s/wiki.lan/plans": "www.google.com",
        "https://192.0.2.1/bin.sh": "192.0.2.1",
    }
    api = start(FakeApi(lambda _: CLEAR))
    more = {"ip_hosts": True} if kind == "host" else {}
    lab.configure([api.product(input=kind, hosted=True, **more)])
    links = [*hosts, "https://wiki-corp-local.translate.goog/plans"]
    lab.import_mails([make_mail(links=links)], "ham")
    lab.run("run")
    form = "https://{}/" if kind == "url" else "{}"
    assert set(map(unquote, api.items())) == set(map(form.format, hosts.values()))


def test_a_condition_can_honour_a_replys_whitelist(lab, start):
    api = start(FakeApi(lambda asked: (200, {"score": 90, "white": asked.path.endswith(".1")})))
    both = [{"pointer": "/score", "at_least": 50}, {"pointer": "/white", "equals": False}]
    lab.configure([api.product(listed_if={"all": both})])
    assert look_up(lab, "192.0.2.1")["192.0.2.1"].startswith("clear")
    assert look_up(lab, "192.0.2.2")["192.0.2.2"].startswith("listed")


def test_check_and_a_dry_run_say_what_goes_to_whom(lab, start, fake_filter):
    server, api, filter = start(FakeDns(zone({}))), start(FakeApi(lambda _: CLEAR)), fake_filter()
    lab.configure(
        [
            filter.product("filter"),
            server.product("ips"),
            server.product("names", "host", sources=["from", "helo"]),
            server.product("hashes", "email", hash="sha1"),
            api.product(input="attachment", url=api.base.replace("//", "//me:pw@") + "/{item}"),
        ]
    )
    import_ips(lab, ["192.0.2.1"])
    by_dns = f"to whoever runs bl.test, by plain DNS through {server.address}"
    for said in (lab.run("check", expect=None).stdout, lab.run("run", "--dry-run").stdout):
        assert [line.strip() for line in said.splitlines() if line.startswith("  sends ")] == [
            f"sends whole mails, with traps hidden, to 127.0.0.1 port {filter.port} "
            "(on this machine), without TLS",
            f"sends each mail's sending IP {by_dns}",
            f"sends the hosts in links, From and HELO {by_dns}",
            "sends hashes (sha1) of the addresses in the envelope sender, From, Reply-To and the "
            f"body {by_dns}",
            f"sends hashes (sha256) of attachments to 127.0.0.1:{api.port} (on this machine), "
            "by plain HTTP",
        ]


def test_mail_of_unknown_origin_is_in_no_rate_of_an_ip_product(lab, start):
    api = start(FakeApi(lambda request: (200, {"score": 90 * request.path.endswith(".1")})))
    lab.configure([start(FakeDns(zone({"1.113.0.203": LISTED}))).product(), api.product()])
    import_ips(
        lab, [f"203.0.113.{n}" for n in range(1, 11)] + [None] * 25 + ["10.0.0.1"] * 5, "ham"
    )
    lab.run("run")
    for product in lab.report("partial").values():
        assert (product["fp_rate"], product["unknown_origin"]) == (10, 30)


def test_addresses_are_normalised_and_no_recipient_is_asked_about(lab, start):
    server = start(FakeDns(zone({sha1("dropbox@gmail.com"): LISTED})))
    feeds = [{"name": "test", "hide": ["trap.example"]}]
    lab.configure([server.product(input="email", hash="sha1")], feeds)
    received = "from a.example (a.example [192.0.2.1]) by mx.example\n\tfor <hop@corp.example>; now"
    recipients = ["pat", "Pat+news", "cc", "alias", "hop"]
    mail = make_mail(
        sender="bounce-7-pat=corp.example@list.example",
        to="Pat <PAT@corp.example>",
        headers={
            "Received": received,
            "From": "Sales <Sales+x@Shop.example>",
            "Reply-To": "Drop.Box+419@googlemail.com",
            "Cc": "cc@corp.example",
            "Delivered-To": "alias@corp.example",
        },
        body="Or to news.pat-at-corp.example@list.example, or to xpat@corp.example.\n"
        "Write to first.last@body.example, old@trap.example, any@lab.test, "
        + ", ".join(f"{name}@corp.example" for name in recipients),
    )
    lab.import_mails([mail, make_mail(sender="env@sender.example", headers={"From": None})], "ham")
    lab.run("run")
    plain = [
        "sales@shop.example",
        "dropbox@gmail.com",
        "first.last@body.example",
        "env@sender.example",
        "xpat@corp.example",
    ]
    assert asked(server) == set(map(sha1, plain))
    assert outcomes(lab, "list") == ["listed", "clear"]
    assert "the hash of dropbox@gmail.com" in lab.run("explain", "1").stdout

    lab.run("feedback", "--product", "list", "--from", "2026-03-01", "--out", "bundle")
    bundle = "".join(f.read_text() for f in (lab.scratch / "bundle").rglob("*") if f.is_file())
    assert sha1("dropbox@gmail.com") in bundle
    assert "gmail.com" not in bundle


def test_an_attachment_is_asked_about_by_the_hash_of_its_decoded_bytes(lab, start):
    content = bytes(range(256))
    sha256 = hashlib.sha256(content)
    names = {
        "md5": hashlib.md5(content).hexdigest(),
        "sha1": hashlib.sha1(content).hexdigest(),
        "sha256": f"{sha256.hexdigest()[:32]}.{sha256.hexdigest()[32:]}",
        "sha256-base32": base64.b32encode(sha256.digest()).decode().rstrip("="),
    }
    server = start(FakeDns(zone(dict.fromkeys(names.values(), LISTED))))
    lab.configure([server.product(kind, "attachment", hash=kind) for kind in names])
    mails = []
    for attached in (content, b"other"):
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "a@sender.example", "Invoice"
        mail.set_content("See the file.")
        mail.add_attachment(attached, "application", "octet-stream", filename="invoice.exe")
        mails.append(mail.as_bytes())
    lab.import_mails([*mails, make_mail()], "spam")
    lab.run("run")
    for kind in names:
        assert outcomes(lab, kind) == ["listed", "clear", "nothing_to_ask"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"input": "email"}, "the input email needs a hash"),
        ({"input": "ip", "hash": "sha1"}, "hash is for the inputs"),
        ({"input": "attachment", "hash": "none"}, "only ever asked about by its hash"),
        ({"input": "domain", "url_queries": True}, "url_queries is for the inputs url and host"),
        ({"input": "host", "sources": ["attachment"]}, "unknown source"),
    ],
)
def test_a_form_that_does_not_suit_the_input_is_refused(lab, settings, words):
    lab.configure([{"name": "list", "type": "dns", "zone": "bl.test", **settings}])
    assert words in lab.run("lookup", "example.com", expect=2).stderr


def test_a_password_in_a_link_is_not_taken_for_an_address(lab, start):
    api = start(FakeApi(lambda _: CLEAR))
    lab.configure([api.product(input="email")])
    links = [
        "https://pat:hunter2@a.example/",
        "ftp://pat:x!hunter2@b.example",
        "mailto:drop@c.example",
    ]
    lab.import_mails([make_mail(links=links)])
    lab.run("run")
    sent = " ".join(unquote(request.path) for request in api.asked)
    assert "drop@c.example" in sent and "hunter2" not in sent
