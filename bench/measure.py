"""Timing processes, and printing what was measured beside its target."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

TICK = 1 / os.sysconf("SC_CLK_TCK")
PATIENCE = 3600  # seconds


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    anonymous_mb: float = 0  # the peak, if it was watched


def anonymous_mb(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("RssAnon:"):
            return int(line.split()[1]) / 1024
    return 0


def _stat(pid: int | str) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def cpu_of(pid: int | str) -> float:
    """With that of the children that it has waited for."""
    return sum(map(int, _stat(pid)[11:15])) * TICK


def cpu_of_family(pid: int) -> float:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return cpu_of(pid) + sum(map(cpu_of, children))


def timed(*argv: object, watch_memory: bool = False, stdin: Path | None = None) -> Cost:
    """Runs a command, which must succeed, and throws its output away."""
    with tempfile.TemporaryFile() as said, open(stdin or os.devnull) as source:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in argv], stdin=source, stdout=subprocess.DEVNULL, stderr=said
        )
        peak = 0.0
        while not (ended := os.wait4(process.pid, os.WNOHANG if watch_memory else 0))[0]:
            peak = max(peak, anonymous_mb(process.pid))
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode != 0:
            said.seek(0)
            raise RuntimeError(f"{argv[:6]}: exit {process.returncode}: {said.read()[-2000:]!r}")
    return Cost(seconds, ended[2].ru_utime + ended[2].ru_stime, peak)


def wait_until_idle(pid: int) -> float:
    """The moment, by perf_counter, at which a busy process last worked."""
    started = worked = time.perf_counter()
    used = cpu_of(pid)
    while (now := time.perf_counter()) - worked < 0.5 and now - started < PATIENCE:
        time.sleep(0.01)
        if cpu_of(pid) > used + 1.5 * TICK:
            used, worked = cpu_of(pid), time.perf_counter()
    return worked


def require(condition: bool, what: str) -> None:
    """A figure for work that was not done, or not done right, would be worse than none."""
    if not condition:
        raise RuntimeError(f"not true: {what}")


def in_turns(times: int, *contestants: Callable[[], Cost]) -> list[list[Cost]]:
    """The costs of each. They take turns, so that a slow minute of the machine hits them all."""
    rounds = [[contestant() for contestant in contestants] for _ in range(times)]
    return [list(costs) for costs in zip(*rounds, strict=True)]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(values: Sequence[float]) -> str:
    middle = _number(statistics.median(values))
    return f"{middle} ({_number(min(values))}-{_number(max(values))})" if values[1:] else middle


def show_costs(who: str, costs: Sequence[Cost], count: int) -> None:
    rate = spread([count / cost.seconds for cost in costs])
    cpu = spread([cost.cpu / count * 1e6 for cost in costs])
    print(f"  {who:<12}{rate} a second, {cpu} µs of CPU each", flush=True)


def show(what: str, values: Sequence[float], least: float = 0, most: float = 0) -> None:
    middle = statistics.median(values)
    met = middle >= least if least else middle <= most
    target = f"at least {least:g}" if least else f"at most {most:g}"
    print(f"  {what}: {spread(values)}; target {target}: {'met' if met else 'MISSED'}", flush=True)


def speed_ratios(ours: Sequence[Cost], theirs: Sequence[Cost], scale: float = 1) -> list[float]:
    return [scale * peer.seconds / own.seconds for own, peer in zip(ours, theirs, strict=True)]


def cpu_ratios(ours: Sequence[Cost], theirs: Sequence[Cost]) -> list[float]:
    return [peer.cpu / own.cpu for own, peer in zip(ours, theirs, strict=True)]
