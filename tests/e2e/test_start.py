"""A run that cannot start is not created, so reports go on reading the last real one."""

from harness import Sink, make_mail


def test_a_busy_port_or_a_missing_key_leaves_no_run(lab):
    null = {"name": "null", "type": "smtp", "server": lab.backend}
    keyed = {"name": "list", "type": "dns", "input": "ip", "zone": "{key}.bl.test"}
    lab.configure([null])
    lab.import_mails([make_mail("hello")])
    lab.run("run")

    with Sink(lab.backend_port):
        assert "cannot listen" in lab.run("run", "--name", "second", expect=1).stderr
        assert "cannot listen" in lab.run("serve", expect=1).stderr
    lab.configure([null, keyed | {"key_env": "NO_SUCH_KEY"}])
    assert "NO_SUCH_KEY" in lab.run("run", "--name", "third", expect=2).stderr
    assert "NO_SUCH_KEY" in lab.run("run", expect=2).stderr

    assert lab.json("report", "full", "--format", "json")["run"] == "default"
    assert lab.json("report", "partial", "--format", "json")["products"] == []
