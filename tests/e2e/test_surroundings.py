"""Commands that are interrupted, short of address space, or run by another user."""

import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import PROGRAM, SOURCE, Lab, make_mail, make_mbox

NOBODY = 65534


@pytest.fixture
def judged(lab, fake_filter):
    """Its filter has missed every spam, so that a feedback bundle holds them."""
    lab.configure([fake_filter().product()])
    lab.import_mails([make_mail() for _ in range(5)], "spam")
    lab.run("run")
    return lab


@pytest.fixture(scope="module")
def stop_at_sync(tmp_path_factory):
    library = tmp_path_factory.mktemp("stop") / "stop.so"
    source = SOURCE / "tests/e2e/harness/stop_at_sync.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize(
    "command",
    [
        "export mail --out",
        "export mail --format maildir --out",
        "feedback --product fake --from 2026-03-01 --to 2026-03-05 --out",
        "backup",
    ],
)
def test_what_an_interrupted_command_wrote_is_absent(judged, stop_at_sync, command, end):
    folder = judged.scratch / "out"
    folder.mkdir()
    arguments = (*command.split(), folder / "result")
    writer = judged.spawn(*arguments, env={"LD_PRELOAD": str(stop_at_sync)})
    writer.wait_for(lambda: "syncing" in writer.stderr)
    assert any(path.is_file() for path in folder.rglob("*"))

    writer.popen.send_signal(end)

    writer.wait(-end)
    assert os.listdir(folder) == ([] if end == signal.SIGINT else [".result.unfinished"])
    judged.run(*arguments)
    assert os.listdir(folder) == ["result"]


@pytest.mark.parametrize("kilobytes", [200_000, 400_000, 1_100_000, 4_300_000, 17_000_000])
def test_import_and_run_work_in_little_address_space_or_say_why_not(lab, fake_filter, kilobytes):
    if b"__asan_init" in PROGRAM.read_bytes():
        pytest.skip("AddressSanitizer needs terabytes of address space")
    lab.configure([fake_filter().product()])
    mbox = lab.write("mbox", make_mbox(make_mail() for _ in range(20)))

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (kilobytes << 10, kilobytes << 10))

    for command in (("import", "--feed", "old", "--category", "ham", mbox), ("run",)):
        done = lab.run(*command, expect=None, preexec_fn=limit)
        if done.returncode != 0:
            assert "ulimit -v" in done.stderr and kilobytes < 1_000_000
            return
    assert lab.report("full")["fake"]["outcomes"]["passed"] == 20


@pytest.fixture
def users_lab(judged, start):
    """A copy that belongs to nobody, with a program and data that this user can read."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    home = Path(start(tempfile.TemporaryDirectory()))
    shutil.copy(PROGRAM, home)
    shutil.copytree(SOURCE / "data", home / "uninstalled-data")
    judged.run("backup", home / "lab")
    lab = start(Lab(home / "lab"))
    lab.program, lab.scratch = home / PROGRAM.name, home
    shutil.copy(judged.conf, lab.conf)
    subprocess.run(["chown", "-R", str(NOBODY), home], check=True)
    return lab


@pytest.mark.parametrize("has_lock_file", [False, True])
def test_a_write_protected_lab_can_be_read(users_lab, has_lock_file):
    if has_lock_file:
        users_lab.run("status", user=NOBODY)
    # By these rules the stored verdicts are stale.
    users_lab.conf.write_text(users_lab.conf.read_text().replace("^yes", "^no"))
    subprocess.run(["chmod", "-R", "a-w", users_lab.path], check=True)

    for reader in (["status"], ["list"], ["explain", 1], ["verify"], ["runs"]):
        users_lab.run(*reader, user=NOBODY)
    assert "100 %" in users_lab.run("report", "full", user=NOBODY).stdout
    assert "Permission denied" in users_lab.run("run", user=NOBODY, expect=1).stderr


def test_roots_look_at_a_lab_does_not_lock_its_owner_out(users_lab):
    for command in (["status"], ["report", "full"], ["run"]):
        users_lab.run(*command)

    assert {path.stat().st_uid for path in users_lab.path.rglob("*")} == {NOBODY}
    users_lab.run("run", user=NOBODY)


@pytest.mark.parametrize(("year", "domain"), [(2100, "shop.novel.com"), (2000, "novel.com")])
def test_the_systems_public_suffix_list_counts_if_it_is_newer(lab, year, domain):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("cannot mount another list")
    rules = "// ===BEGIN ICANN DOMAINS===\ncom\nnovel.com\n// ===END ICANN DOMAINS===\n"
    suffixes = lab.write("system/public_suffix_list.dat", rules)
    subprocess.run(["touch", f"--date={year}-01-01", suffixes], check=True)
    mail = lab.write("a.eml", make_mail(links=["http://x.shop.novel.com/"]))
    script = 'mount --bind "$1" /usr/share/publicsuffix && exec "$2" extract "$3"'
    command = ["unshare", "--mount", "sh", "-c", script, "-", suffixes.parent, PROGRAM, mail]

    assert json.loads(subprocess.check_output(command))["domains"] == [domain]
