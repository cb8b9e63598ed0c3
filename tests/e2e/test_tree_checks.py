"""The checks of the source tree fail when they should."""

import subprocess

import pytest

from harness import SOURCE


def check(what, tree, name, text):
    (tree / name).parent.mkdir(parents=True)
    (tree / name).write_text(text)
    return subprocess.run(
        [SOURCE / "scripts/check-tree", what, tree], capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("folder", "header", "status"),
    [
        ("store", '"conf/lab.h"', 0),
        ("store", '"store/store.h"', 0),
        ("store", "<lmdb.h>", 0),
        ("base", "<sys/time.h>", 0),
        ("conf", '"store/store.h"', 1),
        ("dnsq", '"apiq/client.h"', 1),
        ("base", '"../cli/command.h"', 1),
        ("run", "<lmdb.h>", 1),
        ("web", '"lab/lab.h"', 0),
        ("web", '"store/store.h"', 1),
        ("stray", "<glib.h>", 1),
    ],
)
def test_layers(tmp_path, folder, header, status):
    done = check("layers", tmp_path, f"src/{folder}/a.c", f"#include {header}\n")
    assert done.returncode == status
    assert (f"src/{folder}/a.c" in done.stdout) == bool(status)


@pytest.mark.parametrize(("folder", "status"), [("cli", 1), ("web", 1), ("lab", 0)])
def test_only_lab_and_below_read_the_store(tmp_path, folder, status):
    done = check("layers", tmp_path, f"src/{folder}/a.c", "x = store_read(lab_store(lab));\n")
    assert done.returncode == status


def test_an_unlisted_source_is_named(tmp_path):
    (tmp_path / "sources.am").write_text("unit_tests = tests/unit/test_a\n")
    done = check("sources", tmp_path, "tests/unit/test_b.c", "")
    assert (done.returncode, done.stdout) == (1, "tests/unit/test_b.c: is not in sources.am\n")
