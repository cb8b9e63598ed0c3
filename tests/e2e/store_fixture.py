"""Makes tests/fixtures/format-N: a small store with every kind of record, and what it must say.

Run it once for each new store format, and never again for a format that has been released:

    PYTHONPATH=scripts /usr/bin/python3 tests/e2e/store_fixture.py tests/fixtures/format-N
"""

import gzip
import hashlib
import json
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness import Lab, make_mbox, send_mail, wait_until
from harness.rig import Rig, exported, is_settled, numbered_mail, outcomes_by_mail, scores

PERIODS = 'periods = ( { name = "march"; from = "2026-03-01"; } );\n'


def describe(lab):
    runs = {
        run: {"outcomes": outcomes_by_mail(lab, "--run", run), "scores": scores(lab, "--run", run)}
        for run in ("default", "live")
    }
    return runs | {
        "mail": [hashlib.sha256(mail).hexdigest() for mail in exported(lab)],
        "disputes": [row["state"] for row in lab.json_lines("dispute", "list", "--format=json")],
    }


def fill_by_import(lab):
    old = numbered_mail(0).replace(b"Mon, 02 Mar", b"Sat, 10 Jan")
    lab.write("ham.mbox", make_mbox([old, *map(numbered_mail, range(1, 6))]))
    lab.write("spam.mbox", make_mbox(map(numbered_mail, range(6, 12))))
    for category in ("ham", "spam"):
        lab.run("import", "--feed", "old", "--category", category, f"{category}.mbox")
    lab.run("run")
    lab.run("label", 4, "phishing", "--reason", "it asks for a password")
    lab.run("exclude", 5, "--reason", "in doubt")
    lab.run("dispute", "open", 2, "--product", "filter", "--reason", "it is spam")
    lab.run("dispute", "reject", 1, "--reason", "it is not")
    lab.run("period", "close", "march")
    lab.run("prune", "--before", "2026-02-01")


def fill_live(lab, rig):
    serve = lab.spawn("serve", ports=[rig.feed_port])
    send_mail(lab.backend_port, numbered_mail(99))  # a return that matches no trial
    for n in range(12, 16):
        send_mail(rig.feed_port, numbered_mail(n))
    wait_until(lambda: is_settled(lab, 4))
    serve.stop()
    lab.run("dispute", "open", 13, "--product", "api", "--reason", "not ours to see")


def make(target):
    with ExitStack() as stack:
        start = stack.enter_context
        lab = start(Lab(Path(start(tempfile.TemporaryDirectory())) / "lab"))
        rig = Rig(start, lab.backend_port, dot=["451 4.7.1 Try again"])
        rig.equip(lab)
        lab.conf.write_text(lab.conf.read_text() + PERIODS)
        lab.env["SUDO_USER"] = "operator"
        lab.clock.set("2026-03-20")
        fill_by_import(lab)
        fill_live(lab, rig)
        lab.run("backup", "copy")

        target.mkdir(parents=True)
        shutil.copyfile(lab.conf, target / "spamlab.conf")
        store = (lab.scratch / "copy/store/data.mdb").read_bytes()
        (target / "data.mdb.gz").write_bytes(gzip.compress(store, mtime=0))
        (target / "expected.json").write_text(json.dumps(describe(lab), indent=1) + "\n")


if __name__ == "__main__":
    make(Path(sys.argv[1]))
