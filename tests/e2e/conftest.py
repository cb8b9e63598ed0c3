"""Fixtures for every end-to-end test; CONTRIBUTING.md shows their use."""

from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("harness")

from harness import FakeFilter, Lab  # noqa: E402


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
