"""import from a table, and a run on a file of predictions."""

import csv
import random

from measure import require, say, show, timed
from workload import Lab, Plan


def table(plan: Plan) -> None:
    """import, from a CSV table of 100,000 mails"""
    count, path, chance = plan.size(100_000), plan.folder / "mail.csv", random.Random(1)
    words = [f"w{number}" for number in range(20_000)]
    with path.open("w", newline="") as out:
        rows = csv.writer(out)
        rows.writerow(["subject", "body", "label"])
        for number in range(count):
            body = "\n".join(" ".join(chance.choices(words, k=10)) for _ in range(30))
            rows.writerow([f"Mail {number}", body, number % 2])
    with Lab(plan) as lab:
        cost = lab.timed("import", "--spam-label", 1, path, watch_memory=True)
        require(lab.count_lines("list", "--mails") == count, f"{count} mails are stored")
    say(f"{cost.cpu / count * 1e6:.0f} µs of CPU for each row")
    show("MB of memory", [cost.anonymous_mb], most=100)


def predictions(plan: Plan) -> None:
    """run, on a million predictions"""
    count, path, chance = plan.size(1_000_000), plan.folder / "p.csv", random.Random(1)
    scores = [chance.random() for _ in range(count)]
    path.write_text("id,score\n" + "".join(f"{i},{p}\n" for i, p in enumerate(scores, 1)))
    marked = sum(score >= 0.5 for score in scores)
    with Lab(plan) as lab:
        timed(plan.build / "bench/rows", "mail", lab.path, count)
        lab.configure([{"name": "p", "type": "predictions", "path": str(path), "threshold": 0.5}])
        # The first run also brings the made-up lab up to date, which is not the work in question.
        lab.timed("run", "--name", "first", "--limit", 1)
        cost = lab.timed("run")
        lab.require_outcomes("full", marked=marked, passed=count - marked)
    say(f"{cost.cpu:.1f} s of CPU")
    show("seconds for a million", [cost.seconds * 1e6 / count], most=10)
