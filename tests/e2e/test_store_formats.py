"""A store of each released format opens whole."""

import gzip
import json
import shutil

import pytest

from harness import SOURCE
from harness.store import write_lock
from store_fixture import describe


def restore(lab, name):
    fixture = SOURCE / "tests/fixtures" / name
    shutil.copyfile(fixture / "spamlab.conf", lab.conf)
    (lab.path / "store").mkdir()
    (lab.path / "store/data.mdb").write_bytes(
        gzip.decompress((fixture / "data.mdb.gz").read_bytes())
    )
    return json.loads((fixture / "expected.json").read_text())


def format_of(lab):
    with write_lock(lab) as (env, txn):
        return txn.get(b"format", db=env.open_db(b"meta", txn=txn))[0]


@pytest.mark.parametrize("number", [1, 2, 3])
def test_an_old_store_says_what_it_said(lab, number):
    expected = restore(lab, f"format-{number}")
    assert format_of(lab) == number

    assert "16 mails, 16 full trials, 32 partial trials" in lab.run("verify").stdout
    assert describe(lab) == expected
    lab.run("period", "verify", "march")
    explained = lab.run("explain", 4, "--run", "default").stdout
    assert "it asks for a password" in explained and "X-Spam: Yes" in explained
    for run in ("default", "live"):
        lab.run("rescore", "--run", run)
    assert describe(lab) == expected
    assert format_of(lab) == 3


@pytest.mark.parametrize(
    "command, would, did",
    [
        (["rescore", "--run", "default"], "would change", "changed"),
        (["prune", "--before", "2099-01-01"], "Would prune", "Pruned"),
        (["run", "--name", "again"], "mails to send", None),
    ],
)
def test_a_dry_run_copies_nothing_and_leaves_an_old_store_as_it_is(lab, command, would, did):
    restore(lab, "format-1")
    data = lab.path / "store/data.mdb"
    before = data.read_bytes()
    lab.env = {"TMPDIR": str(lab.scratch / "missing")}

    said = lab.run(*command, "--dry-run").stdout

    assert would in said
    assert data.read_bytes() == before
    if did:
        assert lab.run(*command).stdout == said.replace(would, did)
