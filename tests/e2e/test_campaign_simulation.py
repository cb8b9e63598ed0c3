"""Intervals and tests hold on mail with heavy-tailed senders and campaigns, under one banner.

For the manual's figures: SPAMLAB_ROUNDS=6 pytest -s tests/e2e/test_campaign_simulation.py
"""

import math
import os
import random
from collections import defaultdict

from harness import Lab, make_mail, make_mbox
from planned import PlannedFilter, altered, prose

ROUNDS = int(os.environ.get("SPAMLAB_ROUNDS", 3))
EQUALS = 6 if "SPAMLAB_ROUNDS" in os.environ else 3
CAMPAIGNS, SENDERS = 40, 60
BANNER = prose("banner", 30)

# A copy that strays from its campaign counts as another cause. If a twentieth do, the design effect
# is about a tenth too small, and an interval a twentieth too narrow: one of 95 % then covers in
# 93.7 %, which is still within what the manual promises.
MOST_STRAYS = 0.05

# The chance that each product blocks a mail.
SKILLS = {f"equal{n}": {"spam": 0.7, "ham": 0.1} for n in range(EQUALS)}
SKILLS["worse"] = {"spam": 0.1, "ham": 0.7}

# How much of one campaign or sender it blocks: all or nothing, mostly so, or the same of each.
SHARES = [
    lambda chance, skill: chance.random() < skill,
    lambda chance, skill: chance.betavariate(skill, 1 - skill),
    lambda chance, skill: skill,
]


class World:
    """A filter judges each mail, and a list each address. A campaign comes from several."""

    def __init__(self, seed):
        self.chance, self.share = random.Random(seed), SHARES[seed % 3]
        self.addresses = (f"198.18.{n // 250}.{n % 250 + 1}" for n in range(10**4))
        self.listed = defaultdict(list)
        self.copies = 0

    def size(self):
        return min(int(2 * self.chance.paretovariate(1.1)), 100)

    def shares(self, category):
        return {name: self.share(self.chance, skill[category]) for name, skill in SKILLS.items()}

    def blockers(self, shares):
        return [name for name, share in shares.items() if self.chance.random() < share]

    def address(self, shares):
        address = next(self.addresses)
        for name in self.blockers(shares):
            self.listed[name].append(address)
        return address

    def mail(self, text, shares, **parts):
        plan = {"Comments": " ".join(self.blockers(shares)) + " ; 0"}
        return make_mail(body=f"{BANNER}\n{text}\n", headers=plan, **parts)

    def spam(self):
        for _ in range(CAMPAIGNS):
            text, shares, size = prose(self.chance.random(), 80), self.shares("spam"), self.size()
            self.copies += size - 1
            bots = [self.address(shares) for _ in range(1 + size // 3)]
            for _ in range(size):
                yield self.mail(altered(text, self.chance), shares, ip=self.chance.choice(bots))

    def ham(self):
        for _ in range(SENDERS):
            shares, sender = self.shares("ham"), prose(self.chance.random(), 1).strip()
            parts = {"sender": f"{sender}@firm.example", "ip": self.address(shares)}
            for _ in range(self.size()):
                yield self.mail(prose(self.chance.random(), 15), shares, **parts)


def run_world(start, path, seed):
    world, lab = World(seed), start(Lab(path))
    mboxes = {"spam": make_mbox(world.spam()), "ham": make_mbox(world.ham())}
    server = start(PlannedFilter(lab.backend_port))
    products = [server.product(name) for name in SKILLS]
    for name in SKILLS:
        file = lab.write(f"{name}.txt", "\n".join(world.listed[name]) + "\n")
        products.append({"name": f"{name}-list", "type": "file", "input": "ip", "path": str(file)})
    lab.configure(products)
    for category, mbox in mboxes.items():
        lab.run("import", "--category", category, lab.write(f"{category}.mbox", mbox))
    lab.run("run")
    return lab, world.copies


def note_report(report, comparisons, notes):
    for product in report["products"]:
        skill = SKILLS[product["name"].removesuffix("-list")]
        for category, rate in ("spam", "catch_rate"), ("ham", "fp_rate"):
            low, high = product["intervals"][rate]
            notes["covered"].append(low <= 100 * skill[category] <= high)
    for pair in comparisons:
        kind = "worse caught" if "worse" in pair["a"] + pair["b"] else "called different"
        # Before Holm's correction, as in a test of just these two.
        notes[kind] += [pair[side]["p"] < 0.05 for side in ("spam", "legitimate")]


def test_equal_products_are_told_apart_rarely_and_a_worse_one_is_caught(start, tmp_path):
    notes = {"full": defaultdict(list), "partial": defaultdict(list)}
    copies = strays = 0
    for seed in range(ROUNDS):
        lab, copied = run_world(start, tmp_path / f"lab{seed}", seed)
        full, partial = lab.json("report", "full"), lab.json("report", "partial", "--no-items")
        assert full["mail"]["campaigns"]["spam"] >= CAMPAIGNS, "the banner has joined some"
        copies, strays = copies + copied, strays + full["mail"]["campaigns"]["spam"] - CAMPAIGNS
        note_report(full, full["comparisons"], notes["full"])
        note_report(partial, partial["groups"]["ip"]["comparisons"], notes["partial"])

    print(f"{strays} of {copies} copies began another campaign")
    assert strays <= MOST_STRAYS * copies
    for track, noted in notes.items():
        rates = {kind: sum(each) / len(each) for kind, each in noted.items()}
        print(track, {kind: f"{sum(each)} of {len(each)}" for kind, each in noted.items()})
        for kind, chance in ("called different", 0.05), ("covered", 0.95), ("worse caught", 0.9):
            slack = 2 * math.sqrt(chance * (1 - chance) / len(noted[kind]))
            assert rates[kind] <= chance + slack if chance < 0.5 else rates[kind] >= chance - slack
