"""A whole quarter of a live lab on a controlled clock, checked against the method's formulas."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

import pytest

from harness import add_header, address, free_port, libconfig, make_mail, send_mail
from labkit.dns import Rbldnsd
from labkit.reputation import Reputation

TRAP = "secret-trap.example"
FULL, PARTIAL = ("alpha", "beta"), ("iplist", "linkapi")
CALENDAR = {
    "periods": [{"name": "Q1", "from": "2026-02-07"}],
    "holidays": [{"name": "New Year", "from": "2026-01-01", "days": 2}],
}
FIRST_DAY, LAST_DAY, OUTAGE_DAY = "2026-02-07", "2026-02-22", "2026-02-12"
KINDS = {"ham": 6, "newsletter": 3, "spam": 8, "unwanted": 3}  # mails of each in a day


@dataclass
class Mail:
    """What the test knows of a mail without asking spamlab."""

    id: int
    day: str
    kind: str | None  # None once it is excluded
    sender: str
    blocked_by: set
    left_out_for: set = field(default_factory=set)


def blocks(name, delivery):
    return re.search(rf"^X-Blocked-By:.*{name}".encode(), delivery.data, re.MULTILINE)


class Quarter:
    def __init__(self, lab, start, fake_filter):
        self.lab, self.mails, self.alpha_is_down = lab, [], False
        self.chance = random.Random(2026)
        self.ports = {"traps": free_port(), "people": free_port()}
        self.maildir = lab.scratch / "letters"
        for part in ("cur", "new", "tmp"):
            (self.maildir / part).mkdir(parents=True)
        alpha = fake_filter(
            greeting=lambda _: "421 4.3.2 Down" if self.alpha_is_down else None,
            mail=lambda _: "451 4.3.2 Down" if self.alpha_is_down else None,
            change=lambda d: add_header(
                d.data, f"X-Scanned: 1\r\nX-Spam: {'Yes' if blocks('alpha', d) else 'No'}"
            ),
        )
        beta = fake_filter(dot=lambda d: "550 5.7.1 Spam" if blocks("beta", d) else None)
        traps = {"name": "traps", "category": "spam", "hide": [TRAP]}
        traps["rules"] = [{"header": "Precedence", "match": "bulk", "category": "unwanted"}]
        lab.configure(
            products=[
                alpha.product("alpha", public=True),
                beta.product("beta"),
                start(Rbldnsd()).product("iplist", "ip", public=True),
                start(Reputation({"bad.example": 99})).product("linkapi", "domain", public=True),
            ],
            feeds=[
                traps | {"listen": address(self.ports["traps"])},
                {"name": "people", "category": "ham", "listen": address(self.ports["people"])},
                {"name": "letters", "category": "newsletter", "maildir": self.maildir},
            ],
            retries=1,
        )
        lab.conf.write_text(lab.conf.read_text() + libconfig(CALENDAR))

    def serve(self):
        self.server = self.lab.spawn("serve", ports=self.ports.values())

    def send(self, day, kind):
        rate = 0.8 if kind in ("spam", "unwanted") else 0.3
        blocked_by = {name for name in FULL + PARTIAL if self.chance.random() < rate}
        sender = f"{self.chance.choice(('ann', 'bob'))}@{kind}.example"
        text = make_mail(
            sender=sender,
            ip="192.0.2.66" if "iplist" in blocked_by else "192.0.2.9",
            links=["http://bad.example/" if "linkapi" in blocked_by else "http://good.example/"],
            to=f"x@{TRAP}" if rate > 0.5 else "bob@lab.test",
            headers={
                "X-Blocked-By": " ".join(sorted(blocked_by & set(FULL))) or "nobody",
                "Precedence": "bulk" if kind == "unwanted" else None,
            },
        )
        if self.alpha_is_down:
            blocked_by.add("alpha")
        self.mails.append(Mail(len(self.mails) + 1, day, kind, sender, blocked_by))
        if kind == "newsletter":
            file = self.maildir / "new" / str(len(self.mails))
            (self.maildir / "tmp/draft").write_bytes(text)
            (self.maildir / "tmp/draft").rename(file)
            self.server.wait_for(lambda: not file.exists())
        else:
            port = self.ports["people" if kind == "ham" else "traps"]
            assert send_mail(port, text, sender)[0] == 250

    def play(self, day, time="12:00"):
        self.lab.clock.set(f"{day} {time}")
        for kind, count in KINDS.items():
            for _ in range(1 if kind == "newsletter" and day < OUTAGE_DAY else count):
                self.send(day, kind)
        for track in ("full", "partial"):
            self.server.wait_for(lambda t=track: self.is_settled(t), f"the {track} trials")

    def is_settled(self, track):
        outcomes = [trial["outcome"] for trial in self.lab.trials("--track", track)]
        return len(outcomes) == 2 * len(self.mails) and "pending" not in outcomes

    def official(self):
        return [mail for mail in self.mails if FIRST_DAY <= mail.day <= LAST_DAY and mail.kind]

    def pick(self, kind, blocked_by_alpha):
        return next(
            mail
            for mail in self.official()
            if mail.kind == kind
            and ("alpha" in mail.blocked_by) == blocked_by_alpha
            and not mail.left_out_for
        )


def scored_in_2_0(mails, product):
    seen = Counter()
    for mail in mails:
        seen[mail.sender] += mail.kind == "newsletter"
        if (
            mail.kind != "newsletter" or seen[mail.sender] <= 3
        ) and product not in mail.left_out_for:
            yield mail


def figures_2_0(mails, product):
    mails = list(scored_in_2_0(mails, product))
    total = Counter(mail.kind for mail in mails)
    blocked = Counter(mail.kind for mail in mails if product in mail.blocked_by)
    fifth = Fraction(1, 5)
    caught = (blocked["spam"] + fifth * blocked["unwanted"]) / (
        total["spam"] + fifth * total["unwanted"]
    )
    false = blocked["ham"] + fifth * min(blocked["newsletter"], fifth * total["newsletter"])
    false /= total["ham"] + fifth * total["newsletter"]
    return [float(100 * rate) for rate in (caught, false, caught - 5 * false)]


def public_figures_2010(mails, product):
    """With one public filter there is no vote. All mail comes from one /24."""
    mails = [mail for mail in mails if product not in mail.left_out_for]
    spam = [mail for mail in mails if mail.kind in ("spam", "unwanted")]
    ham = [mail for mail in mails if mail.kind in ("ham", "newsletter")]
    caught = Fraction(sum(product in mail.blocked_by for mail in spam), len(spam))
    by_sender = Counter(mail.sender for mail in ham if product in mail.blocked_by)
    assert max(by_sender.values()) > 4
    false = Fraction(sum(min(count, 4) for count in by_sender.values()), len(ham))
    return [float(100 * rate) for rate in (caught, false, caught - 3 * false)]


def figures(product):
    return pytest.approx([product[key] for key in ("catch_rate", "fp_rate", "final_score")])


def is_misjudged(mail, product):
    return (product in mail.blocked_by) == (mail.kind in ("ham", "newsletter"))


def feedback_ids(lab, name, *args):
    folder = lab.scratch / name
    lab.run("feedback", "--product", "alpha", "--out", folder, *args)
    assert not any(TRAP.encode() in file.read_bytes() for file in folder.rglob("*.*"))
    return sorted(int(file.stem) for file in folder.rglob("*.eml"))


def test_a_quarter_ends_in_the_figures_that_the_method_gives(lab, start, fake_filter):
    lab.clock.set("2026-01-02 09:00")
    quarter = Quarter(lab, start, fake_filter)
    quarter.serve()
    quarter.play("2026-01-02")
    lab.run("feedback", "--product", "alpha", "--out", "holiday", expect=1)
    quarter.play("2026-02-06", "23:50")
    week = scored_in_2_0([mail for mail in quarter.mails if mail.day == "2026-02-06"], "alpha")
    assert feedback_ids(lab, "week") == [mail.id for mail in week if is_misjudged(mail, "alpha")]

    quarter.play(FIRST_DAY, "00:00:01")
    quarter.play("2026-02-10")
    quarter.alpha_is_down = True
    quarter.play(OUTAGE_DAY)
    quarter.alpha_is_down = False
    assert not lab.report("full", "--period", "Q1")["alpha"]["reliable"]
    dates = ("--from", f"{OUTAGE_DAY} 11:00", "--to", f"{OUTAGE_DAY} 14:00")
    lab.run(
        "outage",
        "add",
        "--product",
        "alpha",
        *dates,
        "--reason",
        "ring 555 0100",
        "--public-reason",
        "a cut cable",
    )
    for mail in quarter.mails:
        mail.left_out_for |= {"alpha"} if mail.day == OUTAGE_DAY else set()

    quarter.server.stop()
    lab.clock.set("2026-02-15")
    quarter.serve()
    for day in ("2026-02-16", "2026-02-18", "2026-02-20"):
        quarter.play(day)
    quarter.play(LAST_DAY, "23:50")
    lab.run("feedback", "--product", "alpha", "--out", "too-early", expect=1)
    quarter.play("2026-02-23", "00:00:01")

    relabelled, doubtful = quarter.pick("spam", False), quarter.pick("ham", False)
    lab.run("label", relabelled.id, "ham", "--reason", "sent to a trap by mistake")
    lab.run("exclude", doubtful.id, "--reason", "cannot tell")
    relabelled.kind, doubtful.kind = "ham", None
    missed = [m.id for m in scored_in_2_0(quarter.official(), "alpha") if is_misjudged(m, "alpha")]
    assert feedback_ids(lab, "period", "--period", "Q1") == missed

    lab.clock.set("2026-02-27")
    forged, held = quarter.pick("ham", True), quarter.pick("spam", False)
    for mail in (forged, held):
        lab.run("dispute", "open", mail.id, "--product", "alpha", "--reason", "see our log")
    lab.run("dispute", "accept", 1, "--category", "spam", "--reason", "a forged sender")
    lab.run("dispute", "accept", 2, "--verdict", "blocked", "--reason", "quarantined")
    forged.kind = "spam"
    held.blocked_by.add("alpha")

    lab.clock.set("2026-03-04")
    lab.run("period", "close", "Q1")
    quarter.play("2026-03-30")
    lab.run("period", "verify", "Q1")

    for track, names in (("full", FULL), ("partial", PARTIAL)):
        frozen = {
            each["name"]: each for each in lab.json("period", "show", "Q1", track)["products"]
        }
        assert frozen == lab.report(track, "--period", "Q1")
        for name in names:
            assert figures_2_0(quarter.official(), name) == figures(frozen[name])
            assert frozen[name]["reliable"]
    public = lab.report("full", "--period", "Q1", "--public", "--rules", "2010")
    assert public_figures_2010(quarter.official(), "alpha") == figures(public["alpha"])
    for form in ("text", "json", "csv", "html"):
        published = lab.run("period", "show", "Q1", "full", "--public", "--format", form).stdout
        assert "alpha" in published and not re.search(f"beta|{TRAP}|555 0100", published)
    assert "a cut cable" in lab.run("period", "show", "Q1", "full", "--public").stdout

    second_copy = lab.run("explain", held.id, "--sent", "alpha").stdout.encode()
    assert send_mail(lab.backend_port, second_copy)[0] == 250
    lab.run("period", "verify", "Q1")
    quarter.server.stop()
