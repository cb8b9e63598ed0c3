"""Fixtures for every end-to-end test; CONTRIBUTING.md shows their use."""

import os
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("harness")

from harness import FakeFilter, Lab  # noqa: E402
from labkit.daemon import Unavailable  # noqa: E402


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
