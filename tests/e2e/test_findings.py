"""What is said of a product or a pair agrees wherever it is said."""

import pytest
from pytest import approx

from harness import Lab
from planned import Planned, PlannedFilter, checked_report, import_plan


@pytest.fixture(scope="module")
def trio(tmp_path_factory):
    """Only keen catches six of the spam. All three block two of the newsletters."""
    plan = [Planned("spam", "keen") for _ in range(6)]
    plan += [Planned("ham") for _ in range(10)]
    plan += [
        Planned(
            "newsletter",
            "keen dull idle" * (n < 2),
            feed="news",
            more={"sender": f"news@{n}.example"},
        )
        for n in range(10)
    ]
    with (
        Lab(tmp_path_factory.mktemp("trio") / "lab") as lab,
        PlannedFilter(lab.backend_port) as server,
    ):
        lab.configure([server.product(word) for word in ("keen", "dull", "idle")])
        import_plan(lab, plan)
        lab.run("run")
        yield lab


@pytest.mark.parametrize("names", [("keen", "dull"), ("dull", "keen")])
def test_a_pair_has_the_same_finding_in_the_report_and_in_diff(trio, names):
    """Six to none gives p = 1/32, which Holm's correction for two such pairs doubles."""
    (reported,) = (
        pair
        for pair in checked_report(trio, "full")["comparisons"]
        if {pair["a"], pair["b"]} == set(names)
    )
    (pair,) = trio.json("diff", *names)["pairs"]
    for spam in (reported["spam"], pair["comparison"]["spam"]):
        assert (spam["p"], spam["adjusted_p"], spam["better"]) == (
            approx(1 / 32),
            approx(1 / 16),
            None,
        )
    assert "cannot be told apart" in trio.run("diff", *names, "--fail-if-worse").stdout


def test_the_finding_says_why_it_differs_from_the_ranking(trio):
    report = checked_report(trio, "full")
    assert report["products"]["keen"]["fp_rate"] == approx(100 * 0.2 * 2 / (10 + 0.2 * 10))
    assert "keen would lose 1,000 legitimate" in report["finding"]
    assert "a newsletter weighs 0.2 against ham" in report["finding"]
    assert "unwanted" not in report["finding"]


def test_it_says_nothing_of_weights_where_the_figures_agree(trio):
    assert "weighs" not in checked_report(trio, "full", "--feed", "test")["finding"]


def test_nobody_leads_by_a_final_score_that_does_not_exist(trio):
    for feed in "news", "test":
        lacks_one = feed == "news"
        finding = trio.json("report", "full", "--feed", feed)["finding"]
        said = trio.run("diff", "keen", "dull", "--feed", feed).stdout
        assert ("there is no leader" in finding, "no final score" in said) == (lacks_one,) * 2
        assert ("better final score" in said) != lacks_one


def test_failed_trials_are_no_proof_of_a_difference(lab, fake_filter):
    down = fake_filter(rcpt=lambda _: "451 4.3.0 Down").product("down", retries=0)
    lab.configure([down, fake_filter().product("up")])
    hams = [{"sender": f"a@{n}.example", "ip": f"198.{n + 20}.1.7"} for n in range(12)]
    import_plan(lab, [Planned("ham", more=more) for more in hams])
    lab.run("run", expect=None)
    said = lab.run("diff", "down", "up", "--fail-if-worse", expect=1)
    assert "failed or pending trials could explain" in said.stdout and "withheld" in said.stdout
    assert "down is unreliable" in said.stderr
