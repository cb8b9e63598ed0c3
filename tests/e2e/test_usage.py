"""What every command shares: help, version and the exit status of bad usage."""

import re

import pytest


def commands(lab):
    return re.findall(r"^  ([a-z]+) ", lab.run("--help").stdout, re.MULTILINE)


def test_version(lab):
    assert re.fullmatch(r"spamlab \d+\.\d+\.\d+\n", lab.run("--version").stdout)


def test_every_command_has_help_and_refuses_unknown_options(lab):
    for command in commands(lab):
        assert f"spamlab [-C LAB] {command}" in lab.run(command, "--help").stdout
        assert f"{command} --help" in lab.run(command, "--no-such-option", expect=2).stderr


@pytest.mark.parametrize(("args", "cause"), [((), "no command"), (("-C",), "needs the lab")])
def test_bad_usage_names_its_cause(lab, args, cause):
    done = lab.run(*args, expect=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_help_is_also_a_word(lab):
    assert lab.run("help").stdout == lab.run("--help").stdout
    assert lab.run("help", "run").stdout == lab.run("run", "--help").stdout
