"""The rows of the benchmark, in order."""

import argparse
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

import advising
import browsing
import growth
import importing
import lookups
import reading
import relaying
import sketching
import tables
import transports
import upkeep
from beside import Follower
from workload import Plan

ROWS = {
    row.__name__: row
    for row in (
        relaying.run,
        relaying.serve,
        transports.spamd,
        transports.rspamd,
        transports.command,
        lookups.dns,
        lookups.domains,
        lookups.http,
        lookups.file,
        importing.archive,
        tables.table,
        tables.predictions,
        reading.extract,
        reading.report,
        reading.lists,
        lookups.items,
        relaying.delay,
        sketching.campaigns,
        advising.advice,
        growth.memory,
        growth.disk,
        growth.scale,
        browsing.console,
        browsing.beside,
        upkeep.upkeep,
        upkeep.large,
        upkeep.traps,
    )
}


def plan_for(variable: str, quick: bool, scratch: str) -> Plan:
    """bench/run names each build's folder in a variable."""
    folder = Path(scratch, variable.lower())
    folder.mkdir()
    return Plan(quick, folder, Path(os.environ[variable]))


def do_row(row: Callable[[Plan], None], plan: Plan, earlier: Plan | None, commit: str) -> bool:
    """A row that fails does not cost the figures of the others."""
    started = time.perf_counter()
    print(row.__doc__, flush=True)
    try:
        if earlier:
            Follower(commit, earlier.build, partial(row, earlier)).lead(partial(row, plan))
        else:
            row(plan)
    except Exception:
        traceback.print_exc()
        return False
    print(f"  (the row took {time.perf_counter() - started:.0f} s)", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Prints medians of three, with the least and the most in brackets.",
        allow_abbrev=False,
    )
    parser.add_argument("--quick", action="store_true", help="a twentieth of the work")
    parser.add_argument(
        "--beside", metavar="COMMIT", help="also build this commit, and show its figures under ours"
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"unknown row {min(unknown)}")

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="spamlab-bench-") as folder:
        plan = plan_for("SPAMLAB_BUILD", options.quick, folder)
        earlier = None
        if options.beside:
            earlier = plan_for("SPAMLAB_BESIDE", options.quick, folder)
        names = options.rows or ROWS
        failed = [name for name in names if not do_row(ROWS[name], plan, earlier, options.beside)]
    if failed:
        sys.exit(f"bench/run: these rows failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
