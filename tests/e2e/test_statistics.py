"""The table that tests/unit/test_statistics.c checks against. Run as a script, this prints it."""

import random
from pathlib import Path

import pytest
from scipy import stats

TABLE = Path(__file__).parents[1] / "fixtures/scipy.tsv"


def clopper_pearson(hits, total):
    low = stats.beta.ppf(0.025, hits, total - hits + 1) if hits else 0
    high = stats.beta.ppf(0.975, hits + 1, total - hits) if hits < total else 1
    return [100 * low, 100 * high]


def mcnemar(a, b):
    return min(1, 2 * stats.binom.cdf(min(a, b), a + b, 0.5))


def rows():
    """Counts up to ten million: lopsided ones, and nearly even ones, which are the hardest."""
    chance = random.Random(6)
    for i in range(160):
        a = int(10 ** (7 * chance.random()))
        if i % 2:
            b = a + int(4 * a**0.5 * chance.random())
        else:
            b = int(10 ** (7 * chance.random() ** 3)) - 1
        if i % 4 < 2:
            a, b = b, a
        yield [a, b, *clopper_pearson(a, a + b), mcnemar(a, b)]


def test_the_table_is_what_scipy_gives():
    stored = [list(map(float, line.split())) for line in TABLE.read_text().splitlines()[1:]]
    assert stored == [pytest.approx(row, rel=1e-7) for row in rows()]


if __name__ == "__main__":
    print("a\tb\tlow\thigh\tp")
    for row in rows():
        print(*(f"{cell:.10g}" for cell in row), sep="\t")
