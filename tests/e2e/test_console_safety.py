"""Who gets into the console, and what it makes of bad requests."""

import http.client
import os
import resource
import socket
import ssl
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from harness import Lab, address, free_port, make_mail
from harness.console import Console
from harness.filters import make_certificate

PAGES = ["/", "/progress", "/mails", "/mail/1", "/mail/1/html", "/console.js", "/nowhere"]


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("safety") / "lab") as lab:
        html = {"Content-Type": "text/html"}
        lab.import_mails([make_mail("a secret", "<p>a secret</p>", headers=html)])
        yield lab


@pytest.fixture(scope="module")
def console(stocked):
    console = Console(stocked).log_in()
    yield console
    console.process.stop()


def label(lab):
    return lab.trials("--mails")[0]["categories"]


def test_the_first_line_is_a_link_whose_token_a_cookie_replaces(stocked, console):
    assert console.link.startswith(f"{console.origin}/?token=")
    token = console.link.partition("=")[2]
    reply = console.ask(f"/mails?token={token}&subject=x", Cookie=None)
    assert (reply.status, reply.headers["Location"]) == (303, "/mails?subject=x")
    cookie = reply.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and token not in cookie
    assert len(token) >= 32 and token not in console.page("/mail/1")
    assert console.ask(f"/.//elsewhere.example/?token={token}").headers["Location"] == "/"

    other = Console(stocked)
    assert other.ask(console.entry).status == 401
    assert other.ask("/", Cookie=console.cookie).status == 401
    assert token not in console.process.stderr


@pytest.mark.parametrize("url", [*PAGES, "/?token=", "/?token=wrong"])
def test_no_page_shows_without_the_cookie(console, url):
    for cookie in None, console.cookie[:-1], console.cookie.partition("=")[0] + "=":
        reply = console.ask(url, Cookie=cookie)
        assert reply.status == 401 and "secret" not in reply.text
        assert "Set-Cookie" not in reply.headers


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "127.0.0.1.rebound.example:80"},
        {"Host": ""},
        {"Origin": "http://rebound.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(stocked, console, headers):
    form = urlencode({"token": console.form_token(), "label": "spam"})
    assert console.ask("/mail/1", **headers).status == 403
    assert console.ask(console.entry, **headers).status == 403
    assert console.ask("/mail/1", "POST", form, **headers).status == 403
    assert label(stocked) == ["ham"]


def test_a_tunnel_may_change_the_port(console):
    assert console.ask("/", Host="localhost:9000", Origin="http://localhost:9000").status == 200


def test_a_change_needs_a_post_with_the_forms_token(stocked, console):
    token = console.form_token()
    for wrong in "", console.link.partition("=")[2], console.cookie.partition("=")[2]:
        assert console.ask("/mail/1", "POST", f"label=spam&token={wrong}").status == 403
    assert console.ask(f"/mail/1?token={token}", "POST", "label=spam").status == 403
    assert console.ask("/mail/1", "POST", f"label=spam&token={token}", Cookie=None).status == 401
    assert console.ask(f"/mail/1?label=spam&token={token}").status == 401
    assert console.ask("/undo").status == console.ask("/mail/1", "DELETE").status == 405
    assert label(stocked) == ["ham"]


@pytest.mark.parametrize("url", [*PAGES, "/mails?x=1", "/mails?text="])
def test_every_reply_has_a_strict_policy(console, url):
    for reply in console.ask(url), console.ask(url, Cookie=None), console.ask(url, Host="x.test"):
        policy = reply.headers["Content-Security-Policy"]
        is_mail = url.endswith("/html") and reply.status == 200
        assert "default-src 'none'" in policy and "http" not in policy and "*" not in policy
        assert (
            policy.startswith("sandbox allow-same-origin;") if is_mail else "unsafe" not in policy
        )
        assert reply.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("url", "status", "cause"),
    [
        ("/mail/2", 404, "no mail"),
        ("/mail/99999999999999999999/html", 404, "no mail"),
        ("/mail/-1", 404, "no mail"),
        ("/dispute/1", 404, "no dispute"),
        ("/report/both", 404, "full or partial"),
        ("/../spamlab.conf", 404, "no page"),
        ("/mails?subjet=x", 400, "did you mean &quot;subject&quot;"),
        ("/mails?ip=%3Cb%3E", 400, "&quot;&lt;b&gt;&quot; is not an address"),
        ("/mails?feed=a&feed=b", 400, "given twice"),
        ("/mails?before=x", 400, "takes a number"),
        ("/mails?misjudged=maybe", 400, "no or yes"),
        ("/mails?text=%ff", 400, "UTF-8"),
        ("/mails?text=a%00b", 400, "UTF-8"),
        ("/mails?outcome=marked", 409, "run"),
        ("/review?from=03/04/2026", 400, "03/04/2026"),
    ],
)
def test_a_bad_id_or_query_gets_a_clear_page(console, url, status, cause):
    reply = console.ask(url)
    assert reply.status == status and cause in reply.text.partition('role="alert"')[2]


def test_requests_have_limits(console):
    assert console.ask("/mail/1", "POST", **{"Content-Length": str(65 << 10)}).status == 413
    assert console.ask("/", Padding="x" * (33 << 10)).status == 400
    assert console.ask("/", Padding="x" * (30 << 10)).status == 200


def test_a_slow_client_holds_neither_the_store_nor_the_console(stocked, console):
    with socket.create_connection(("127.0.0.1", console.port)) as half:
        half.sendall(b"GET /mails HTTP/1.1\r\nHo")
        unread = console.connect()
        unread.request("GET", "/mails", headers={"Cookie": console.cookie})
        assert console.found("/mails") == [1]
        folder = f"/proc/{console.process.pid}/fd"
        assert not any("data.mdb" in os.path.realpath(f.path) for f in os.scandir(folder))
        unread.close()


def test_idle_connections_do_not_use_up_the_usual_limit_on_files(lab):
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    lab.user = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard))}
    console = Console(lab).log_in()
    with ExitStack() as idle:
        for _ in range(100):
            idle.enter_context(socket.create_connection(("127.0.0.1", console.port)))
        assert console.ask("/").status == 200
        assert len(os.listdir(f"/proc/{console.process.pid}/fd")) > 100


def test_broken_settings_are_named_and_the_console_recovers(lab):
    console = Console(lab).log_in()
    lab.conf.write_text("lab = {")
    reply = console.ask("/")
    assert reply.status == 503 and "spamlab.conf" in reply.text
    lab.configure()
    assert "What to do next" in console.page("/")
    for category in "ham", "spam":
        assert "spamlab import ~/Mail" in console.page("/")
        lab.import_mails([make_mail(category)], category)
    assert "spamlab import ~/Mail" not in console.page("/")
    assert "in use" in lab.run("web", "--listen", console.port, expect=1).stderr


def test_another_address_needs_tls(lab):
    done = lab.run("web", "--listen", "192.0.2.1:8425", expect=2)
    assert "needs TLS" in done.stderr and done.stdout == ""

    certificate, port = make_certificate(lab.scratch), free_port()
    process = lab.spawn("web", "--listen", address(port), "--tls-cert", certificate)
    link = process.wait_for(lambda: process.stdout).strip()
    assert link.startswith("https://")
    trust = ssl.create_default_context(cafile=certificate)
    trust.check_hostname = False
    for host, status in ("other.test", 403), ("mx.test", 303):
        client = http.client.HTTPSConnection("127.0.0.1", port, context=trust, timeout=60)
        client.request("GET", link[link.index("/?") :], headers={"Host": f"{host}:{port}"})
        reply = client.getresponse()
        assert reply.status == status
        client.close()
    assert "Secure" in reply.headers["Set-Cookie"]
    process.stop()
