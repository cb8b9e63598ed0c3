"""scripts/demo, and the cross-checks that it ends with."""

import json
import os
import subprocess

import pytest

from harness import PROGRAM, SOURCE
from labkit.crosscheck import Lists, crosscheck


def test_the_demo_agrees_with_its_servers_and_shows_some_mistakes(tmp_path):
    demo = subprocess.run(
        [SOURCE / "scripts/demo", "--lab", tmp_path],
        env=os.environ | {"SPAMLAB": str(PROGRAM)},
        capture_output=True,
        text=True,
    )
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert demo.stdout.count("\n  ok ") == 10
    last_screen = "\n".join(demo.stdout.splitlines()[-24:])
    for text in ("spamassassin", "rspamd", "bogofilter", "model-labelled", "spamlab web"):
        assert text in last_screen
    for track in ("full", "partial"):
        report = subprocess.check_output(
            [PROGRAM, "-C", tmp_path, "report", track, "--format=json"]
        )
        for product in json.loads(report)["products"]:
            assert product["reliable"]
            assert 0 < product["catch_rate"] < 100


@pytest.mark.parametrize(
    ("outcome", "marked_in_log", "wrong"),
    [("listed", 0, []), ("listed", 1, ["spamassassin"]), ("clear", 0, ["ip-list"])],
)
def test_a_cross_check_can_fail(outcome, marked_in_log, wrong):
    mails = [{"source": "a", "ip": "192.0.2.7", "domains": []}]
    trials = [{"source": "a", "product": "ip-list", "outcome": outcome}]
    report = {"left_out": {}, "products": [{"name": "ip-list", "outcomes": {outcome: 1}}]}
    lists = Lists(["192.0.2.0/29"], [], [], {})
    checks = crosscheck(mails, trials, [report], lists, {"spamassassin": marked_in_log})
    assert [text.split(":")[0] for holds, text in checks if not holds] == wrong
