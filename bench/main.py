"""The rows of the benchmark, in order."""

import argparse
import os
import tempfile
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


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Prints medians, with the least and the most in brackets."
    )
    parser.add_argument("--quick", action="store_true", help="less work, and fewer rounds")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"unknown row {min(unknown)}")

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="spamlab-bench-") as folder:
        for name in options.rows or ROWS:
            print(ROWS[name].__doc__, flush=True)
            ROWS[name](Plan(options.quick, Path(folder)))


if __name__ == "__main__":
    main()
