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
    assert demo.stdout.count("\n  ok ") == 8
    assert demo.stdout.count("model-labelled") == 2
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
    checks = crosscheck(mails, trials, [report], Lists(["192.0.2.0/29"], [], [], {}), marked_in_log)
    assert [text.split(":")[0] for holds, text in checks if not holds] == wrong
