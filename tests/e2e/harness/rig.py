"""A lab with one product of each kind, whose right outcomes are known beforehand."""

import tempfile
from pathlib import Path

from labkit.dns import Rbldnsd
from labkit.net import address, free_port
from labkit.reputation import Reputation

from .mail import make_mail
from .smtp import FakeFilter


def numbered_mail(n, body="Some text.\n"):
    return make_mail(
        f"{'spam' if n % 2 else 'note'} {n}",
        body,
        ip="192.0.2.66" if n % 3 == 0 else "198.51.100.200",
        links=[f"http://{'bad' if n % 5 == 0 else 'good'}.example/{n}"],
        headers={"Message-ID": f"<{n}@sender.example>"},
    )


def right_outcomes(n):
    return {
        "filter": "marked" if n % 2 else "passed",
        "iplist": "listed" if n % 3 == 0 else "clear",
        "api": "listed" if n % 5 == 0 else "clear",
    }


class Rig:
    """Products that any number of labs can use, one after the other."""

    def __init__(self, start, backend_port, **script):
        self.filter = start(FakeFilter(backend_port, **script))
        self.products = [
            self.filter.product("filter"),
            start(Rbldnsd()).product("iplist", "ip", timeout="20s"),
            start(Reputation({"bad.example": 90})).product("api", "domain", timeout="20s"),
        ]
        self.feed_port = free_port()

    def equip(self, lab, **settings):
        feed = {"name": "traps", "listen": address(self.feed_port), "category": "spam"}
        backend = [address(self.filter.backend_port)]
        lab.configure(self.products, [feed], backend=backend, **settings)
        return lab

    def numbers_seen(self):
        return {int(d.message["Subject"].split()[-1]) for d in self.filter.received}


def outcomes_by_mail(lab, *args):
    """For each mail in order of id, each product's outcome. No trial may be there twice."""
    mails = {}
    for track in ("full", "partial"):
        for trial in lab.trials("--track", track, *args):
            outcomes = mails.setdefault(int(trial["id"]), {})
            assert trial["product"] not in outcomes
            outcomes[trial["product"]] = trial["outcome"]
    return [mails[id] for id in sorted(mails)]


def scores(lab, *args):
    """All of both reports that does not depend on timing."""
    keys = ("reliable", "outcomes", "categories", "catch_rate", "fp_rate", "final_score")
    products = lab.report("full", *args) | lab.report("partial", *args)
    return {name: {key: product.get(key) for key in keys} for name, product in products.items()}


def is_settled(lab, count):
    mails = outcomes_by_mail(lab)
    return len(mails) >= count and all("pending" not in mail.values() for mail in mails)


def exported(lab):
    """The bytes of every stored mail, sorted."""
    with tempfile.TemporaryDirectory() as folder:
        lab.run("export", "mail", "--format", "maildir", "--out", f"{folder}/mail")
        return sorted(path.read_bytes() for path in Path(folder).glob("mail/*/*"))
