"""The gate between two runs."""

from labkit.dns import Rbldnsd
from planned import Planned, PlannedFilter, import_plan, planned_list, zone_for


def test_the_gate_stops_a_fall_and_judges_each_run_by_its_own_settings(lab, start):
    """The changed conditions block one sender of good mail, which is a single cause."""
    server = start(PlannedFilter(lab.backend_port))
    lists = start(Rbldnsd(domains=zone_for(["lax", "strict"])))
    big = {"sender": "news@big.example"}
    import_plan(
        lab,
        [Planned("spam", "lax strict") for _ in range(4)]
        + [Planned("ham", "strict", more=big) for _ in range(8)]
        + [Planned("ham") for _ in range(8)],
    )
    for run, word, code in ("before", "lax", 2), ("after", "strict", 3):
        lab.configure([server.product("filter", word), planned_list(lists, "list", code)])
        lab.run("run", "--name", run)

    for track in "full", "partial":
        gate = "diff", "before", "after", "--track", track, "--fail-if-worse"
        said = lab.run(*gate, expect=1)
        assert "has fallen by 250," in said.stderr and "significantly" not in said.stderr
        assert "in before has the better final score" in " ".join(said.stdout.split())
    lab.run(*gate, "--allow-drop", 250)
    plain = lab.json(*gate[:-1])
    assert plain["pairs"][0]["gain"] == 0 and "today's settings" in plain["warnings"][0]
    lab.run("rescore", "--run", "before")
    lab.run(*gate)


def test_a_new_name_does_not_get_a_filter_through_the_gate(lab, start):
    server = start(PlannedFilter(lab.backend_port))
    import_plan(lab, [Planned("spam", "steady old"), Planned("ham")])
    for name in "old", "new":
        lab.configure([server.product("steady"), server.product(name)])
        lab.run("run", "--name", f"with-{name}")

    gate = "diff", "with-old", "with-new", "--fail-if-worse"
    assert "old has gone and new has come" in lab.run(*gate, expect=1).stderr
    lab.run(*gate, "--product", "steady")
