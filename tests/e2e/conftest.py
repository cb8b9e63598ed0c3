"""Fixtures for every end-to-end test; CONTRIBUTING.md shows their use."""

import os
from collections import Counter
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("harness")

from harness import FakeFilter, Lab  # noqa: E402
from labkit.daemon import Unavailable  # noqa: E402

# Files that take long for their size. The summary of a run shows which.
SLOW_FILES = {"campaign_simulation", "crash", "demo", "quarter", "real_advice", "start", "untidy"}


def pytest_collection_modifyitems(items):
    """Long files go first, so that no worker is left with one when the others have finished."""

    def rank(path):
        return path.stem.removeprefix("test_") not in SLOW_FILES, -path.stat().st_size, path

    items.sort(key=lambda item: rank(item.path))


def pytest_terminal_summary(terminalreporter):
    seconds = Counter()
    for reports in terminalreporter.stats.values():
        for report in reports:
            if isinstance(report, pytest.TestReport):
                seconds[os.path.basename(report.fspath)] += report.duration
    if len(seconds) > 1:
        slowest = ", ".join(f"{name} {time:.0f} s" for name, time in seconds.most_common(12))
        terminalreporter.write_line(f"slowest files: {slowest}")


@pytest.fixture
def start():
    """start(thing) enters a server or a Lab, and leaves it when the test ends."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def lab(start, tmp_path):
    """An empty lab with default settings."""
    return start(Lab(tmp_path / "lab"))


@pytest.fixture
def fake_filter(start, lab):
    """fake_filter(...) starts a FakeFilter that returns mail to the lab."""
    return lambda **script: start(FakeFilter(lab.backend_port, **script))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """A server that cannot run here skips its tests, except as root in CI, where all can."""
    report = (yield).get_result()
    excused = not (os.environ.get("CI") == "true" and os.geteuid() == 0)
    if call.excinfo and call.excinfo.errisinstance(Unavailable) and excused:
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] + 1, str(call.excinfo.value))
