"""The servers that the lab starts: its own spamd and rspamd, and what "start" names."""

import os
import pwd
import re
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest

from harness import PROGRAM, SOURCE, Lab, address, free_port, make_mail, send_mail
from harness.filters import outcomes_of
from labkit.net import wait_until
from labkit.sites import quick_site
from planned import checked_report
from test_training import fill

# Scores a mail by its subject. It has a worker that leaves its session and ignores SIGTERM.
MODEL = """
import json, os, re, signal, socketserver, sys, time
from http.server import BaseHTTPRequestHandler

if os.fork() == 0:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(300)
print(os.getpid(), os.environ.get("OTHER_KEY"), file=open("starts", "a"), flush=True)

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mail = self.rfile.read(int(self.headers["Content-Length"])).decode()
        subject = re.search("Subject: (.*)\\r", mail)[1]
        if subject == "poison" or (subject == "0.6" and len(open("starts").readlines()) == 1):
            os._exit(3)
        self.wfile.write(f'HTTP/1.0 200 OK\\r\\n\\r\\n{{"score": {subject}}}'.encode())

if sys.argv[1].isdigit():
    socketserver.TCPServer.allow_reuse_address = True
    socketserver.TCPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
socketserver.UnixStreamServer(sys.argv[1], Handler).serve_forever()
"""


def model(lab, where="{port}"):
    (lab.path / "serve.py").write_text(MODEL)
    url = "http://127.0.0.1:{port}/" if where == "{port}" else "http://localhost/"
    reading = {"score_from": "/score", "threshold": 0.5}
    start = [sys.executable, "-S", "serve.py", where]
    return {"name": "model", "type": "http", "input": "mail", "url": url, "start": start, **reading}


def starts(lab):
    path = lab.path / "starts"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def descendants(ancestor):
    """The words of each living process below that one, by its id."""
    found, parents = {}, {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            parents[int(folder.name)] = int(re.findall(r"PPid:\t(\d+)", read(folder / "status"))[0])
        except IndexError:
            continue
    for pid in parents:
        parent = parents[pid]
        while parent not in (ancestor, 0):
            parent = parents.get(parent, 0)
        if parent == ancestor:
            found[pid] = read(Path(f"/proc/{pid}/cmdline")).split("\0")
    return found


def read(path):
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def listens_on_a_port(pid):
    table = read(Path(f"/proc/{pid}/net/tcp")) + read(Path(f"/proc/{pid}/net/tcp6"))
    rows = [line.split() for line in table.splitlines()]
    held = {os.path.realpath(fd).rpartition("/")[2] for fd in Path(f"/proc/{pid}/fd").iterdir()}
    return any(row[3] == "0A" and f"socket:[{row[9]}]" in held for row in rows)


def own(lab, kind, name=None, **files):
    """The lab's own daemon, with the files as its config."""
    name = name or kind
    (lab.path / name).mkdir(exist_ok=True)
    for file, text in files.items():
        (lab.path / name / ".".join(file.rsplit("_", 1))).write_text(text + "\n")
    site = quick_site(kind, lab.scratch / f"{kind}-site")
    settings = {"site": str(site), "config": name, "network": False, "concurrency": 1}
    return {"name": name, "type": kind, **settings}


def serve(lab, products):
    port = free_port()
    lab.configure(products, [{"name": "traps", "listen": address(port), "category": "spam"}])
    return lab.spawn("serve", ports=[port]), port


def settled(lab, count):
    return lambda: sum(trial["outcome"] != "pending" for trial in lab.trials()) == count


@pytest.mark.parametrize("where", ["{port}", "{socket}"])
def test_a_started_server_loads_once_and_has_no_key_of_another(lab, where):
    keyed = {"name": "keyed", "type": "command", "command": ["true"], "spam_exit": 1}
    lab.configure([model(lab, where), keyed | {"key_env": "OTHER_KEY"}])
    lab.env = {"OTHER_KEY": "s3cret"}
    sources = lab.import_mails([make_mail(score) for score in ("0.1", "0.9", "0.2")])

    lab.run("run")
    lab.run("run")

    assert outcomes_of(lab, "model", sources) == ["passed", "marked", "passed"]
    assert [key for _, key in starts(lab)] == ["None"]


def test_a_server_that_dies_is_charged_only_for_the_mail_that_kills_it(lab):
    lab.configure([model(lab)], retries=0)
    sources = lab.import_mails([make_mail(score) for score in ("0.1", "0.6", "poison", "0.9")])

    assert "exited with 3" in lab.run("run").stderr

    assert outcomes_of(lab, "model", sources) == ["passed", "marked", "undelivered", "marked"]


def test_a_start_that_fails_gives_its_last_words_and_spares_the_others(lab):
    broken = ["sh", "-c", "echo no weights for {port} >&2; exit 7"]
    plain = {"name": "plain", "type": "command", "command": ["true"], "spam_exit": 1}
    lab.configure([model(lab) | {"start": broken}, plain])
    lab.import_mails([make_mail()])

    for said in (lab.run("run", expect=1).stderr, lab.run("check", expect=1).stdout):
        assert "no weights for" in said and "exited with 7" in said

    outcomes = {trial["product"]: trial["outcome"] for trial in lab.trials()}
    assert outcomes == {"model": "pending", "plain": "passed"}


def test_last_words_do_not_give_the_key_away(lab):
    halves = "printf 'bad key s3cret' >&2; sleep 0.1; echo -of-model {port} >&2"
    keyed = {"key_env": "KEY", "headers": ["Key: {key}"]}
    lab.configure([model(lab) | keyed | {"start": ["sh", "-c", halves]}])
    lab.env = {"KEY": "s3cret-of-model"}

    assert f"bad key {'x' * 15} " in lab.run("check", expect=1).stdout


def test_a_killed_keeper_takes_its_server_along_and_does_not_hold_up_the_lab(lab):
    product = model(lab)
    product["start"] = ["sh", "-c", 'trap "" TERM; sleep 300 & exec "$@"', "-", *product["start"]]
    process, port = serve(lab, [product])
    send_mail(port, make_mail("0.1"))
    process.wait_for(settled(lab, 1))
    family = descendants(process.pid)
    (keeper,) = (pid for pid, words in family.items() if words[0] == "lab-keeper")
    server = int(starts(lab)[0][0])
    group = [pid for pid in family if os.getpgid(pid) == server]
    (stray,) = set(descendants(keeper)) - set(group)

    os.kill(keeper, signal.SIGKILL)
    try:
        send_mail(port, make_mail("0.9"))
        process.wait_for(settled(lab, 2))
    finally:
        os.kill(stray, signal.SIGKILL)

    assert len(group) == 2 and not any(read(Path(f"/proc/{pid}/cmdline")) for pid in group)
    assert [trial["outcome"] for trial in lab.trials()] == ["passed", "marked"]


def test_serve_keeps_its_server_over_a_reload_unless_that_changes_it(lab):
    product = model(lab)
    process, port = serve(lab, [product])
    for number, change in enumerate(("0.5", "0.5", "0.05"), 1):
        lab.conf.write_text(re.sub("threshold = [^;]*", f"threshold = {change}", read(lab.conf)))
        process.popen.send_signal(signal.SIGHUP)
        process.wait_for(lambda n=number: process.stderr.count("reloaded") == n)
        send_mail(port, make_mail("0.1"))
        process.wait_for(settled(lab, number))
        assert len(starts(lab)) == (2 if number == 3 else 1)
    family = descendants(process.pid)

    process.stop()

    assert not [pid for pid in family if read(Path(f"/proc/{pid}/cmdline"))]


@pytest.fixture
def users_lab(start):
    """A lab of an ordinary user, also when the tests are root's."""
    folder = Path(start(tempfile.TemporaryDirectory()))
    lab = start(Lab(folder / "lab"))
    if os.geteuid() == 0:
        user = pwd.getpwnam("daemon")
        lab.program = shutil.copy(PROGRAM, folder)
        lab.env = {"SPAMLAB_DATA": str(shutil.copytree(SOURCE / "data", folder / "data"))}
        lab.user = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        for path in (folder, lab.path, lab.scratch):
            os.chown(path, user.pw_uid, user.pw_gid)
    return lab


def test_config_lies_over_the_site_and_nothing_outlives_sigkill(users_lab):
    lab = users_lab
    symbols = 'symbols {{ "{}" {{ weight = {}; priority = 10; }} }}'
    products = [
        own(lab, "spamd", local_cf="score OF_BOTH 2.5"),
        own(lab, "rspamd", groups_conf=symbols.format("OF_BOTH", 2.5)),
        model(lab),
    ]
    rules = ("OF_SITE", "OF_BOTH")
    lab.write("spamd-site/local.cf", "".join(f"body {r} /text/\nscore {r} 1.5\n" for r in rules))
    lab.write(
        "rspamd-site/local.d/regexp.conf", "".join(f'{r} {{ re = "/text/P"; }}' for r in rules)
    )
    both = " ".join(f'"{rule}" {{ weight = 1.5; }}' for rule in rules)
    lab.write("rspamd-site/local.d/groups.conf", f"symbols {{ {both} }}")
    lab.write("rspamd-site/local.d/redis.conf", 'servers = "/sites/redis.sock";')
    process, port = serve(lab, products)

    send_mail(port, make_mail("0.9"))
    process.wait_for(settled(lab, 3))

    evidence = lab.run("explain", "1").stdout
    assert "1.5 OF_SITE" in evidence and "2.5 OF_BOTH" in evidence
    assert re.search(r'"OF_SITE","score":1.50*,', evidence)
    assert re.search(r'"OF_BOTH","score":2.50*,', evidence)
    family = descendants(process.pid)
    folders = [Path(words[1]) for words in family.values() if words[0] == "lab-keeper"]
    assert [folder.stat().st_mode & 0o777 for folder in folders] == [0o700] * 3
    assert [(folder / "sockets").stat().st_mode & 0o777 for folder in folders] == [0o700] * 3
    daemons = [pid for pid, words in family.items() if "spamd" in words[0] + " ".join(words[1:4])]
    assert len(daemons) >= 2 and not any(map(listens_on_a_port, daemons))
    assert listens_on_a_port(process.pid)
    assert not [path for folder in folders for path in folder.rglob("redis.conf")]

    process.kill()

    wait_until(lambda: not any(read(Path(f"/proc/{pid}/cmdline")) for pid in family), "their end")
    assert not any(folder.exists() for folder in folders)


def test_own_daemons_learn_and_keep_their_memory_in_the_lab(lab):
    few = "bayes_min_ham_num 5\nbayes_min_spam_num 5"
    spamd, rspamd = own(lab, "spamd", bayes_cf=few), own(lab, "rspamd")
    (lab.path / "rspamd/classifier-bayes.conf").write_text("min_learns = 5;\n")
    lab.write("spamd-site/local.cf", f"bayes_path {lab.scratch}/sites-bayes\nuse_bayes 0\n")
    lab.configure([spamd, rspamd])
    fill(lab, 24)

    lab.run("run", "--train-before", "2026-03-02T10:22:00Z", "--limit", "1")
    assert "repeated" not in lab.run("run").stderr

    for product in lab.report("full").values():
        assert product["training"]["lessons"]["learnt"] == 22 and product["rank"]
    for mail in ("1", "13"):
        evidence = lab.run("explain", mail).stdout
        assert re.search("BAYES_(SP|H)AM", evidence) and re.search(r"BAYES_\d", evidence)
    assert re.search(r"SpamAssassin \d[\d.]+, settings \w{12}, outside tests off", evidence)
    daemon = checked_report(lab, "full")["products"]["spamd"]["daemon"]
    assert "{program}, settings {digest},".format(**daemon) in evidence
    assert daemon["network"] is False
    assert re.search(r"Rspamd \d", " ".join(lab.run("report", "full", "--all").stdout.split()))
    assert not list(lab.scratch.glob("sites-bayes*"))
    (lab.path / "spamd/bayes.cf").write_text("required_score 3\n")
    assert "other settings" in lab.run("run", expect=2).stderr


@pytest.mark.parametrize("kind", ["spamd", "rspamd"])
def test_outside_tests_are_on_for_live_mail_alone(lab, kind):
    """A stand-in shows how the daemon would be started, so that nothing can be queried."""
    script = f"""#!/bin/sh
        [ "$1" = --version ] && exit
        echo "words: $*" | grep -o -e --local; ls ../settings | grep offline
        {sys.executable} -Sc 'import _socket; _socket.socket()' 2>&- || echo no sockets; exit 1"""
    lab.write(f"bin/{kind}", script).chmod(0o755)
    lab.env = {"PATH": f"{lab.scratch}/bin:{os.environ['PATH']}"}
    lab.import_mails([make_mail()])
    product = own(lab, kind)

    def is_offline(said):
        assert "exited with 1" in said
        signs = {"offline.c" in said, "no sockets" in said}
        (sign,) = signs | ({"--local" in said} if kind == "spamd" else set())
        return sign

    for network, stored, live in ((None, True, False), (False, True, True), (True, False, False)):
        process, _ = serve(lab, [product | {"network": network}])
        process.wait_for(lambda p=process: "exited with" in p.stderr)
        process.stop()
        assert is_offline(process.stderr) == live
        assert is_offline(lab.run("run", "--name", network, expect=1).stderr) == stored


def test_a_line_that_spamd_cannot_read_is_not_passed_over(lab):
    lab.configure([own(lab, "spamd", local_cf="scroe MISSING_DATE 3")])
    said = lab.run("check", expect=1).stdout
    assert "spamd/local.cf (line 1): scroe MISSING_DATE" in said


@pytest.mark.parametrize(
    ("product", "message"),
    [
        ({"type": "spamd", "config": "absent"}, "cannot read the folder"),
        ({"type": "spamd", "config": "."}, "holds no settings"),
        ({"type": "spamd", "server": "/s", "network": False}, "only for the lab's own"),
        ({"type": "milter", "start": ["true"]}, "where to listen"),
        ({"type": "milter", "start": ["./absent", "{port}"]}, "absent is no program"),
    ],
)
def test_wrong_settings_are_named(lab, product, message):
    lab.import_mails([make_mail()])
    lab.configure([product | {"name": "f"}])
    assert message in lab.run("run", expect=2).stderr
