"""Timing processes, and printing what was measured beside its target."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from beside import change_over, following

TICK = 1 / os.sysconf("SC_CLK_TCK")
PATIENCE = 3600  # seconds
NOISE = 1.1  # a figure that is worse than an earlier build's by more than this factor is marked

Figure = TypeVar("Figure")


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
            words = said.read()[-2000:].decode(errors="replace").strip()
            command = " ".join(Path(str(word)).name for word in argv[:6])
            raise RuntimeError(f"{command}: exit {process.returncode}: {words}")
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


def in_turns(
    times: int, *own: Callable[[], Figure], peers: Sequence[Callable[[], Figure]] = ()
) -> list[list[Figure]]:
    """The figures of each. They take turns, so that a slow minute of the machine hits them all.
    The peers come last. They do not run spamlab, so their round serves an earlier build too."""
    rounds = []
    for _ in range(times):
        ours = [contestant() for contestant in own]
        theirs = earlier.todays if (earlier := following()) else [peer() for peer in peers]
        rounds.append(ours + theirs)
        change_over(theirs)
    return [list(figures) for figures in zip(*rounds, strict=True)]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(values: Sequence[float]) -> str:
    middle = _number(statistics.median(values))
    return f"{middle} ({_number(min(values))}-{_number(max(values))})" if values[1:] else middle


def say(line: str) -> None:
    """An earlier build's line is left out if it is the same."""
    if not (earlier := following()):
        print(f"  {line}", flush=True)
    elif line != earlier.todays:
        print(f"    {earlier.name}: {line}", flush=True)
    change_over(line)


def show_costs(who: str, costs: Sequence[Cost], count: int) -> None:
    rates = [count / cost.seconds for cost in costs]
    cpu = spread([cost.cpu / count * 1e6 for cost in costs])
    figures, rate = f"{spread(rates)} a second, {cpu} µs of CPU each", statistics.median(rates)
    if not (earlier := following()):
        print(f"  {who:<12}{figures}", flush=True)
    elif rate != earlier.todays:  # a peer's is the same
        mark = "; SLOWER TODAY" if rate > earlier.todays * NOISE else ""
        print(f"    {earlier.name}: {figures}{mark}", flush=True)
    change_over(rate)


def show(what: str, values: Sequence[float], least: float = 0, most: float = 0) -> None:
    middle = statistics.median(values)
    if earlier := following():
        worse = middle > earlier.todays * NOISE if least else earlier.todays > middle * NOISE
        print(f"    {earlier.name}: {spread(values)}{'; WORSE TODAY' if worse else ''}", flush=True)
    else:
        verdict = "met" if (middle >= least if least else middle <= most) else "MISSED"
        target = f"at least {least:g}" if least else f"at most {most:g}"
        print(f"  {what}: {spread(values)}; target {target}: {verdict}", flush=True)
    change_over(middle)


def speed_ratios(ours: Sequence[Cost], theirs: Sequence[Cost], scale: float = 1) -> list[float]:
    return [scale * peer.seconds / own.seconds for own, peer in zip(ours, theirs, strict=True)]


def cpu_ratios(ours: Sequence[Cost], theirs: Sequence[Cost]) -> list[float]:
    return [peer.cpu / own.cpu for own, peer in zip(ours, theirs, strict=True)]
