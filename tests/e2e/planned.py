"""Labs in which each mail says which products will block it, so that every score is known."""

import itertools
import json
import random
import re
from dataclasses import dataclass, field

import jsonschema

from harness import SOURCE, FakeFilter, add_header, make_mail

SCHEMA = json.loads((SOURCE / "docs/report.schema.json").read_text())


_texts = itertools.count()


def prose(seed, count=30):
    """Words that no other seed gives, so that the mail is a campaign of its own."""
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("bcdfghklmnprtvwz", k=6)) for _ in range(count)) + "\n"


def altered(text, chance, share=0.05):
    return " ".join(
        f"w{chance.getrandbits(20):x}" if chance.random() < share else word for word in text.split()
    )


@dataclass
class Planned:
    category: str | None
    blockers: str = ""  # the words of the products that block it, with spaces between
    score: float | None = None
    day: int = 2  # of March 2026
    feed: str = "test"
    more: dict = field(default_factory=dict)  # for make_mail
    campaign: str | None = None  # mails with the same one have the same text

    def blocked_by(self, word):
        return word in self.blockers.split()

    def content(self):
        links = [f"http://{word}.example/" for word in self.blockers.split()]
        headers = {
            # A standard field, so that the lab never takes it for one that a receiver added.
            "Comments": f"{self.blockers} ; {self.score}",
            "Received": "from out.sender.example (out.sender.example "
            f"[{self.more.get('ip', '198.51.100.200')}]) by mx.collector.example (Postfix) "
            f"with ESMTP id 1; {self.day} Mar 2026 10:00:00 +0000",
        } | self.more.get("headers", {})
        parts = {
            "links": [*links, "http://fine.example/"],
            "body": prose(self.campaign or next(_texts)),
        }
        return make_mail(**parts | self.more | {"headers": headers})


def follow_plan(delivery):
    blockers, score = re.search(rb"^Comments:(.*); (.*)\r", delivery.data, re.MULTILINE).groups()
    marks = f"X-Scanned: yes\r\nX-Verdicts: {blockers.decode()}\r\nX-Points: {score.decode()}"
    return add_header(delivery.data, marks)


class PlannedFilter(FakeFilter):
    """One server for any number of full products, each of which reads its own word."""

    def __init__(self, backend_port, **script):
        super().__init__(backend_port, **{"change": follow_plan, "early": True} | script)

    def product(self, name, word=None, **settings):
        rule = {"header": "X-Verdicts", "match": rf"\b{word or name}\b"}
        return super().product(name, **{"spam_if": [rule], "public": True} | settings)


def planned_list(server, name, code, **settings):
    """A partial product that reads one code of a list made by zone_for."""
    others = [f"127.0.0.{n}" for n in range(2, 40) if n != code]
    plain = {"listed": [f"127.0.0.{code}"], "ignored": others, "test_listed": False, "public": True}
    return server.product(name, "domain", **plain | settings)


def zone_for(words):
    """The first word gets code 2, the next 3, and so on."""
    return [
        f"{word}.example :127.0.0.{code}:<b id=let-in>$</b>" for code, word in enumerate(words, 2)
    ]


def import_plan(lab, plan):
    """Sorts the plan into the order of the mails' ids."""
    plan.sort(key=lambda mail: (mail.feed, mail.category or ""))
    for feed, category in dict.fromkeys((mail.feed, mail.category) for mail in plan):
        batch = [mail.content() for mail in plan if (mail.feed, mail.category) == (feed, category)]
        lab.import_mails(batch, category, feed)


def checked_report(lab, track, *args):
    """The JSON report, which must fit the schema, with its products by name."""
    report = lab.json("report", track, *args)
    jsonschema.validate(report, SCHEMA)
    return report | {"products": {product["name"]: product for product in report["products"]}}


def warnings_of(report, product=None):
    return {w["code"]: w["text"] for w in report["warnings"] if w["product"] == product}
