"""The manual pages and the completion, both of which are made from --help."""

import os
import subprocess

import pytest

from harness import PROGRAM, SOURCE


def rendered(page):
    command = ["man", "--warnings", "--local-file", page]
    return subprocess.check_output(command, text=True, env=os.environ | {"MANWIDTH": "120"})


def test_the_manual_pages_cover_commands_actions_and_settings(tmp_path):
    subprocess.run([SOURCE / "scripts/make-manual", PROGRAM, tmp_path], check=True)
    program, settings = (rendered(page) for page in sorted(tmp_path.glob("man?/*")))
    assert all(text in program for text in ("SPAMLAB(1)", "--older-than", "dispute accept"))
    assert all(text in settings for text in ("SPAMLAB.CONF(5)", "retry_delay", "trusted_relays"))


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("pru", ["prune"]),
        ("-C lab veri", ["verify"]),
        ("prune --d", ["--dry-run"]),
        ("report p", ["partial"]),
        ("export trials --format j", ["json"]),
        ("export mail --o", ["--out"]),
        ("import some", []),
    ],
)
def test_completion(line, offers):
    script = """. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _spamlab "$1"; echo "${COMPREPLY[*]}" """
    command = ["bash", "-c", script, SOURCE / "data/completion/spamlab", PROGRAM, *line.split()]
    assert subprocess.check_output(command, text=True).split() == offers
