"""serve: live feeds, the origin of their mail, reloading, and status."""

import smtplib
import socket
import threading
import time

import pytest

from harness import address, free_port, make_mail, mark_spam, send_mail
from harness.live import Live
from labkit.dns import Unbound
from labkit.postfix import Postfix
from labkit.reputation import Reputation


@pytest.fixture
def live(lab, fake_filter):
    live = Live(lab, fake_filter())
    live.configure()
    return live


def top_hop(delivery):
    return " ".join(delivery.message["Received"].split())


def test_a_mail_goes_at_once_to_both_tracks_and_is_never_merged(live, start):
    live.configure([start(Reputation({"198.51.100.200": 99})).product("api", "ip")])
    live.serve()
    mail = make_mail("spam")
    assert [send_mail(live.port, mail)[0] for _ in range(2)] == [250, 250]
    assert live.settled(2) == {1: "marked", 2: "marked"}
    assert live.settled(2, "api") == {1: "listed", 2: "listed"}
    live.server.stop()
    assert live.lab.json("report", "full")["run"] == "live"


def test_a_mail_that_got_its_250_survives_a_kill(live):
    live.serve()
    assert live.send() == 250
    live.server.kill()
    live.serve()
    assert live.settled(1) == {1: "marked"}


def test_the_time_in_which_the_lab_was_down_counts_against_no_one(live):
    release = threading.Event()
    live.fake.change = lambda delivery: release.wait() and mark_spam(delivery)
    live.lab.clock.set("2026-03-09 12:00")
    live.serve()
    live.send("hello")
    live.server.wait_for(lambda: live.lab.trials()[0]["code"] == 250)
    live.server.stop()
    live.lab.clock.advance(3 * 3600)
    live.serve()
    release.set()
    assert live.settled(1) == {1: "passed"}
    assert live.lab.trials()[0]["delay"] is None


def test_real_postfix_feeds_it_and_names_the_origin(live, start):
    live.serve()
    postfix = start(Postfix(live.port))
    with smtplib.SMTP("127.0.0.1", postfix.ports["plain"], "client.example", 60) as client:
        client.ehlo()
        assert client.docmd("XCLIENT NAME=out.sender.example ADDR=192.0.2.77")[0] == 220
        client.ehlo("hello.sender.example")
        client.sendmail("", "bob@lab.test", make_mail("spam").replace(b"\n", b"\r\n"))
    assert live.settled(1) == {1: "marked"}
    got = live.fake.received[0]
    assert top_hop(got).startswith(
        "from out.sender.example (HELO hello.sender.example [192.0.2.77])"
    )
    assert (got.sender, got.recipients) == ("", ["bob@lab.test"])
    assert b"filter.product.test" not in got.data


@pytest.mark.parametrize("by_proxy", [False, True])
def test_a_relay_tells_the_origin_whose_name_is_looked_up(live, start, by_proxy):
    zone = 'local-zone: "2.0.192.in-addr.arpa." static\nlocal-data-ptr: "192.0.2.5 ptr.example"'
    resolver = start(Unbound(free_port(), zone))
    live.configure(feed={"proxy": by_proxy}, resolvers=[resolver.address])
    live.serve()
    for ip in ("192.0.2.5", "192.0.2.6"):
        if by_proxy:
            live.converse(f"PROXY TCP4 {ip} 192.0.2.1 4000 25\r\n".encode())
        else:
            live.converse(b"", f"XCLIENT ADDR={ip}")
    assert sorted(top_hop(got).partition(" by ")[0] for got in live.fake.wait_for(2)) == [
        "from Unknown (HELO client.example [192.0.2.6])",
        "from ptr.example (HELO client.example [192.0.2.5])",
    ]


def test_a_foreign_recipient_and_a_loop_are_refused(live):
    live.configure(feed={"domains": ["trap.example"]})
    live.serve()
    assert live.send(to="x@elsewhere.example") // 100 == 5
    assert live.send(to="x@nottrap.example") // 100 == 5
    assert live.send(to="x@TRAP.example") == 250
    looped = live.fake.wait_for(1)[0].data
    assert send_mail(live.port, looped, to="x@trap.example")[0] // 100 == 5
    assert list(live.settled(1)) == [1]


def test_a_client_outside_the_allow_list_is_refused(live):
    live.configure(feed={"clients": ["192.0.2.0/24"]})
    live.serve()
    with socket.create_connection(("127.0.0.1", live.port), 60) as client:
        assert client.recv(1) == b"5"


def test_a_maildir_is_watched_also_for_what_came_while_the_lab_was_down(live):
    maildir = live.lab.write("box/new/early", make_mail("spam")).parents[1]
    (maildir / "cur").mkdir()
    live.configure(feed={"maildir": maildir})
    live.serve()
    live.settled(1)
    live.lab.write("box/tmp/late", make_mail("hello")).rename(maildir / "new/late")
    assert live.settled(2) == {1: "marked", 2: "passed"}
    live.server.wait_for(lambda: len(list((maildir / "cur").iterdir())) == 2)


def test_a_sampled_feed_stores_everything_and_tests_a_part(live):
    live.configure(feed={"sample": 0.5})
    live.serve()
    assert {live.send() for _ in range(60)} == {250}
    tested = len(live.lab.trials())
    assert 15 < tested < 45
    live.settled(tested)
    assert len(live.fake.received) == tested
    assert "exported: 60" in live.lab.run("export", "mail").stderr


def test_a_paced_feed_keeps_its_distance_and_loses_nothing(live):
    live.configure(feed={"pace": "300ms"})
    live.serve()
    began = time.monotonic()
    assert {live.send() for _ in range(4)} == {250}
    live.fake.wait_for(4)
    assert time.monotonic() - began >= 0.9


def test_a_reload_refuses_bad_settings_and_scores_a_new_product_from_then_on(live, fake_filter):
    live.serve()
    live.send()
    live.configure(deadlin="1h")
    assert "deadlin" in live.reload()
    assert live.send() == 250
    late = fake_filter()
    live.configure([late.product("late")])
    assert "reloaded" in live.reload()
    live.send()
    assert list(live.settled(3)) == [1, 2, 3]
    assert list(live.settled(1, "late")) == [3] and len(late.received) == 1
    assert live.lab.report("full")["late"]["categories"]["spam"]["total"] == 1


def test_only_one_runner_is_admitted(live):
    live.serve()
    live.send()
    live.lab.run("run", expect=1)
    live.lab.run("serve", expect=1)
    assert live.settled(1) == {1: "marked"}


def test_status_shows_flow_backlog_health_and_the_last_error(live):
    down = {"name": 'do"wn', "type": "smtp", "server": address(free_port()), "retry_delay": "1h"}
    live.configure([down])
    live.serve()
    live.send()
    live.send()

    def products():
        status = live.lab.json("status")["products"]
        return [(each["name"], each["backlog"], each["health"]) for each in status]

    live.server.wait_for(lambda: products() == [("fake", 0, "ok"), ('do"wn', 2, "failing")])
    status = live.lab.json("status")
    assert status["running"] and "refused" in status["products"][1]["last_error"]
    assert [(f["name"], f["mails"], f["last_hour"]) for f in status["feeds"]] == [("traps", 2, 2)]
    metrics = live.lab.run("status", "--format", "prometheus").stdout.splitlines()
    assert 'spamlab_feed_mails_total{feed="traps"} 2' in metrics
    assert r'spamlab_product_backlog{product="do\"wn",track="full"} 2' in metrics
    live.server.stop()
    text = live.lab.run("status").stdout
    assert "not running" in text and "last error" in text
