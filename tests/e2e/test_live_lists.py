"""Lists under serve: samples within a quota, late lookups, and the lab's own resolver."""

import threading

import pytest

from fake_lists import (
    SERVFAIL,
    SILENCE,
    FakeApi,
    FakeDns,
    codes,
    import_ips,
    outcomes,
    reverse,
    zone,
)
from harness import make_mail
from labkit.dns import Unbound
from labkit.net import address, free_port

LISTED, CLEAR = (200, {"score": 99}), (200, {"score": 0})


class Flow:
    """A lab that is serving, and takes spam from a Maildir."""

    def __init__(self, lab, products, **settings):
        self.lab, self.sent, self.maildir = lab, 0, lab.scratch / "Maildir"
        for part in ("new", "cur", "tmp"):
            (self.maildir / part).mkdir(parents=True)
        feed = {"name": "trap", "category": "spam", "maildir": str(self.maildir)}
        lab.configure(products, [feed], **settings)
        self.server = lab.spawn("serve")
        self.server.wait_for(lambda: "serving" in self.server.stderr)

    def send(self, ips):
        for ip in ips:
            self.sent += 1
            path = self.lab.write(f"Maildir/tmp/{self.sent}", make_mail(f"Offer {ip}", ip=ip))
            path.rename(self.maildir / f"new/{self.sent:05}")

    def trials(self, product):
        """Once all are settled."""

        def settled():
            said = self.lab.run("list", "--format=json", f"--product={product}", expect=None).stdout
            return said.count("\n") == self.sent and '"pending"' not in said

        self.server.wait_for(settled)
        return self.lab.trials("--product", product)


def asked_about(trials):
    return {trial["id"] for trial in trials if trial["outcome"] != "unanswered"}


def test_a_quota_gets_a_sample_at_once_and_samples_nest(lab, start):
    api = start(FakeApi(lambda request: LISTED if request.path.endswith(("1", "3")) else CLEAR))
    limits = {"all": None, "large": 1500, "small": 400}
    lab.clock.set("2026-03-09 00:10")
    flow = Flow(lab, [api.product(name, daily_limit=limit) for name, limit in limits.items()])
    flow.send(f"203.0.113.{n}" for n in range(1, 201))
    everything, large, small = (asked_about(flow.trials(name)) for name in limits)
    flow.server.stop()

    assert small < large < everything and len(everything) == 200
    assert max(map(int, small)) > 100 and 10 < len(small) < 70
    report = lab.json("report", "partial")
    products = {product["name"]: product for product in report["products"]}
    assert all(product["reliable"] for product in products.values())
    assert len({product["catch_rate"] for product in products.values()}) > 1
    assert [product["rank"] for product in products.values()] == [1, 1, 1]
    assert products["small"]["left_out"]["not_sampled"] == 200 - len(small)
    gains = report["groups"]["ip"]["gains"]
    assert {gain["product"] for gain in gains} == {"all", "large"}
    assert gains[0]["adds"]["spam"] == products["large"]["outcomes"]["listed"]
    assert products["small"]["alone"]["spam"] == 0
    said = " ".join(lab.run("check", "--product=small").stdout.split())
    assert "about 400 mails a day, at 1 lookups for each: 4.17 % of the 9,600 a day" in said


def test_a_late_lookup_is_no_verdict_and_no_failure(lab, start):
    go_on = threading.Event()
    api = start(FakeApi(lambda _: go_on.wait(30) and LISTED))
    lab.clock.set("2026-03-09 12:00")
    flow = Flow(lab, [api.product(concurrency=1, timeout="1m")])
    flow.send(f"203.0.113.{n}" for n in range(1, 9))
    flow.server.wait_for(lambda: api.asked and not any((flow.maildir / "new").iterdir()))
    lab.clock.advance(3600)
    go_on.set()
    causes = [trial["cause"] for trial in flow.trials("api")]
    flow.server.stop()

    assert sorted(causes, key=bool) == [None] + ["too_late"] * 7
    result = lab.report("partial")["api"]
    assert result["reliable"] and result["left_out"]["too_late"] == 7
    lab.run("rescore")
    assert lab.report("partial")["api"]["left_out"]["too_late"] == 7


@pytest.mark.parametrize("fault", [SILENCE, SERVFAIL])
def test_a_pause_of_the_labs_resolver_is_logged_and_no_list_is_blamed(lab, start, fault):
    healthy, paused = zone({reverse("203.0.113.1"): codes("127.0.0.2")}), threading.Event()
    resolver = start(FakeDns(lambda question: fault if paused.is_set() else healthy(question)))
    product = resolver.product(resolvers=None, timeout="200ms", retries=0)
    flow = Flow(lab, [product], resolvers=[resolver.address])
    paused.set()
    flow.send(["203.0.113.1", "203.0.113.2"])
    flow.server.wait_for(lambda: "the lab's resolver does not answer" in flow.server.stderr)
    paused.clear()
    assert sorted(trial["outcome"] for trial in flow.trials("list")) == ["clear", "listed"]
    assert "answers again" in flow.server.stderr


def test_a_run_without_its_resolver_fails_and_leaves_its_trials_pending(lab):
    product = {"name": "list", "type": "dns", "input": "ip", "zone": "bl.test"}
    lab.configure([product | {"give_up_after": "1s"}], resolvers=[address(free_port())])
    import_ips(lab, ["203.0.113.1"])
    assert "resolver does not answer; 1 trials stay pending" in lab.run("run", expect=1).stderr
    assert outcomes(lab, "list") == ["pending"]
    assert "resolver does not answer" in lab.run("check", expect=1).stdout


@pytest.mark.parametrize("fault", [SILENCE, SERVFAIL])
def test_a_resolver_that_has_lost_its_way_out_is_the_labs_outage(lab, start, fault):
    upstream = start(FakeDns(lambda _: fault))
    way_out = f"""local-zone: "com." transparent
        forward-zone:
          name: "."
          forward-addr: 127.0.0.1@{upstream.port}"""
    resolver = start(Unbound(upstream.port, way_out))
    product = upstream.product(resolvers=None, timeout="200ms", retries=0, give_up_after="1s")
    lab.configure([product], resolvers=[resolver.address])
    import_ips(lab, ["203.0.113.1"])
    assert "1 trials stay pending" in lab.run("run", expect=1).stderr
    assert outcomes(lab, "list") == ["pending"]


@pytest.mark.parametrize(("fault", "cause"), [(SILENCE, "timeout"), (SERVFAIL, "servfail")])
def test_a_failing_list_behind_a_sound_resolver_is_unanswered(lab, start, fault, cause):
    resolver = start(FakeDns(zone({reverse("203.0.113.1"): lambda _: fault})))
    product = resolver.product(resolvers=None, timeout="200ms", retries=0)
    lab.configure([product], resolvers=[resolver.address])
    import_ips(lab, ["203.0.113.1"])
    lab.run("run")
    assert lab.report("partial")["list"]["unanswered"] == {cause: 1}


def test_rechecks_show_who_had_it_first(lab, start):
    ips = [f"203.0.113.{n}" for n in range(1, 5)]
    held = {"fast": {ips[0]}, "slow": set()}
    api = start(FakeApi(lambda asked: LISTED if asked.path[6:] in held[asked.path[1:5]] else CLEAR))
    products = [api.product(n, url=f"{api.base}/{n}/{{item}}", recheck=["1h", "2h"]) for n in held]
    lab.clock.set("2026-03-09 12:00")
    flow = Flow(lab, products)
    flow.send(ips)

    def curves():
        report = lab.report("partial")
        return [[point["percent"] for point in report[name]["held"]] for name in held]

    for name in held:
        flow.trials(name)
    held.update(fast=set(ips[:3]), slow={ips[0], ips[2]})
    lab.clock.advance(3600)
    flow.server.wait_for(lambda: curves() == [[25, 75, None], [0, 50, None]])
    held.update(slow=set(ips[:3]))
    lab.clock.advance(3600)
    flow.server.wait_for(lambda: curves() == [[25, 75, 75], [0, 50, 75]])
    assert lab.json("report", "partial")["groups"]["ip"]["first"] == [
        {"a": "fast", "b": "slow", "a_first": 2, "b_first": 0, "neither": 1}
    ]
    assert "Who had it first" in lab.run("report", "partial", "--all").stdout
