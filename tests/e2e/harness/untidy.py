"""A lab as it is after some months of use. The seed decides its mail and much of its past."""

import random
import re
from urllib.parse import urlencode

from labkit.dns import Rbldnsd
from labkit.net import address, free_port
from planned import Planned, PlannedFilter, follow_plan, import_plan, planned_list, zone_for

from .lab import SOURCE, libconfig

FILTERS = {"keen": 0.95, "fair & co": 0.7, "lax": 0.35}  # the share of spam that each blocks
LISTS = {"wide": 0.9, "narrow": 0.4}
WORDS = {name: name.split()[0] for name in FILTERS | LISTS}
FEEDS = ("north", "south")
RUNS = {
    "first": "finished",
    "limited": "unfinished",
    "given up": "abandoned",
    "main": "finished",
    "down": "unfinished",
    "tuned": "finished",
}
OUTAGE_DAY = 24  # of March; the first few trials of the main run are made then
SPAM = ("spam", "spam", "spam", "phishing", "malware", "unwanted")


def march(day):
    return f"2026-03-{day:02}"


def block_more(delivery):
    """As a filter after its tuning: it also blocks the mail with 3 or 4 points."""
    verdicts = b"X-Verdicts: " + " ".join(WORDS[name] for name in FILTERS).encode()
    return re.sub(rb"X-Verdicts: .*(?=\r\nX-Points: [34])", verdicts, follow_plan(delivery))


class Untidy:
    """Fills an empty lab. start(server) enters a server, as the fixture of that name does."""

    def __init__(self, start, lab, seed):
        self.lab = lab
        self.chance = random.Random(seed)
        self.filter = start(PlannedFilter(lab.backend_port, rcpt=self._refuse_some))
        self.lists = start(Rbldnsd(domains=zone_for(WORDS.values())))
        self.days = {"early": (1, 7), "middle": (8, 14), "late": (15, 21)}
        self.down, self.tuned = self.chance.sample(list(FILTERS), 2)
        self.changes = {}  # to the settings of products, by name
        self._configure()

        lab.env["FAKETIME_NO_CACHE"] = "0"  # faster, and the clock is set between commands only
        lab.clock.set(march(23))
        self.plan = self._mail() + self._newsletters() + self._one_sender()
        import_plan(lab, self.plan)
        self._import_items()
        self._make_main_runs()
        self._record_outages()
        self._close_periods()
        self._make_side_runs()
        self._dispute()
        self._edit_calendar()
        lab.import_mails([self._planned("spam").content()], "spam", "untested")

    def entrances(self):
        """The URLs from which links lead to every kind of page. Most are reached by a form."""
        chance = self.chance
        feed, period = chance.choice(FEEDS), chance.choice(list(self.days))
        dates = {"from": march(chance.randint(2, 9)), "to": march(chance.randint(12, 20))}
        main = {"run": "main"}
        pages = [
            ("/report/full", {}),
            ("/report/partial", {}),
            ("/report/full", main | {"feed": feed}),
            ("/report/partial", {"period": period, "feed": feed}),
            ("/report/full", main | {"rules": "2010"}),
            ("/report/partial", main | dates | {"rules": "2010"}),
            ("/report/full", {"period": "middle", "rules": "2.0"}),
            ("/report/partial", main | {"items": "yes"}),
            ("/compare", {"a": "first", "b": "main", "track": "partial"}),
            ("/compare", {"a": "main", "b": "tuned"}),
            ("/rules", {"product": self.tuned}),
            ("/rules", {"product": self.tuned, "period": period}),
            ("/campaigns", {"period": period, "track": "partial"}),
        ]
        return ["/"] + [f"{path}?{urlencode(fields)}".rstrip("?") for path, fields in pages]

    @staticmethod
    def _refuse_some(delivery):
        return "550 5.7.1 Spam" if delivery.sender.startswith("refused") else None

    def _configure(self):
        marks = {"score_from": {"header": "X-Points"}, "rules_from": {"header": "X-Verdicts"}}
        products = [self.filter.product(name, WORDS[name], **marks) for name in FILTERS]
        products += [
            planned_list(self.lists, name, code, sublists=[{"name": "odd", "mask": 1}])
            for code, name in enumerate(LISTS, 2 + len(FILTERS))
        ]
        self.lab.configure([each | self.changes.get(each["name"], {}) for each in products])
        periods = [
            {"name": name, "from": march(first), "to": march(last)}
            for name, (first, last) in self.days.items()
        ]
        periods.append({"name": "coming", "from": "2026-06-01"})
        holidays = [{"name": "spring", "from": march(22), "to": march(29)}]
        with self.lab.conf.open("a") as conf:
            conf.write(libconfig({"periods": periods, "holidays": holidays}))

    def _blockers(self, is_spam):
        shares = {name: s if is_spam else s / 5 for name, s in (FILTERS | LISTS).items()}
        return [WORDS[name] for name, share in shares.items() if self.chance.random() < share]

    def _planned(self, category, **more):
        chance = self.chance
        blockers = self._blockers(category in SPAM)
        sender = "refused" if chance.random() < 0.04 else "news"
        more = {
            "sender": f"{sender}@{chance.getrandbits(32):x}.example",
            "ip": f"198.{chance.randrange(20, 50)}.{chance.randrange(256)}.7",
        } | more
        score = round(chance.random() * 5 + 5 * ("keen" in blockers), 1)
        campaign = chance.choice(["pills", "loans", *[None] * 8]) if category == "spam" else None
        day, feed = chance.randint(1, 21), chance.choice(FEEDS)
        return Planned(category, " ".join(blockers), score, day, feed, more, campaign)

    def _mail(self):
        categories = [*SPAM * 8, *["ham"] * 24, None, None]
        own = self._planned("spam", sender="boss@lab.test")  # which the method of 2010 leaves out
        contested = [self._planned("phishing", sender="news@shop.example") for _ in range(7)]
        for day, mail in enumerate(contested, 1):
            mail.day, mail.blockers = day, "keen"
        return [*map(self._planned, categories), own, *contested]

    def _newsletters(self):
        """More of one subscription than the method 2.0 counts, in every period and both feeds."""
        mails = [
            self._planned("newsletter", headers={"List-Id": "<weekly.example>"}) for _ in range(15)
        ]
        for number, mail in enumerate(mails):
            mail.day, mail.feed = 1 + number * 21 // len(mails), FEEDS[number % 2]
        return mails

    def _one_sender(self):
        """More false positives than the method of 2010 charges for one sender."""
        mails = [
            self._planned("ham", sender="bank@bank.example", ip="198.19.0.7") for _ in range(6)
        ]
        for mail in mails:
            mail.blockers = "keen wide"
        return mails

    def _import_items(self):
        """Each list gets some of them wrong."""
        lines = [
            f"http://{word}.example/{number},{self.chance.choice(['ham', 'spam'])}\n"
            for word in (*LISTS, "fine")
            for number in range(4)
        ]
        self.lab.run("import", "--items", self.lab.write("items.csv", "".join(lines)))

    def _make_main_runs(self):
        run, chance = self.lab.run, self.chance
        run("run", "--name", "first", "--feed", chance.choice(FEEDS), *self._some_products())
        run("run", "--name", "limited", "--limit", chance.randint(5, 20))
        run("run", "--name", "given up", "--limit", chance.randint(1, 5))
        run("runs", "abandon", "given up")
        self.lab.clock.set(march(OUTAGE_DAY))
        run("run", "--name", "main", "--limit", chance.randint(5, 9))
        self.lab.clock.set(march(OUTAGE_DAY + 1))
        run("run", "--name", "main")
        run("exclude", chance.randint(1, len(self.plan)))

    def _some_products(self):
        names = [self.chance.choice(list(kind)) for kind in (FILTERS, LISTS)]
        return [f"--product={name}" for name in names]

    def _record_outages(self):
        times = ("--from", march(OUTAGE_DAY), "--to", march(OUTAGE_DAY))
        for name in (
            self.chance.choice(["keen", "fair & co"]),
            self.chance.choice(list(LISTS)),
            "lax",
        ):
            self.lab.run("outage", "add", "--product", name, *times, "--reason", "power cut")
        self.lab.run("outage", "revoke", 3, "--reason", "a wrong day")

    def _close_periods(self):
        self.lab.run("period", "close", "early")
        text = (SOURCE / "data/rules/2010.rules").read_text()
        own = self.lab.write("own.rules", text.replace("fp_penalty = 3", "fp_penalty = 4"))
        self.lab.run("period", "close", "middle", "--rules", own)
        own.unlink()

    def _make_side_runs(self):
        self.changes = {self.down: {"server": address(free_port()), "retry_delay": "20m"}}
        self._configure()
        self.lab.run("run", "--name", "down", "--limit", 10, expect=1)
        self.changes = {}
        self._configure()
        self.filter.change = block_more
        self.lab.run("run", "--name", "tuned", "--product", self.tuned)

    def _dispute(self):
        """Of the mistakes in a closed period, one gets each ruling and one stays open."""
        rulings = [
            ("accept", "--verdict", "blocked"),
            ("accept", "--category", "ham"),
            ("accept", "--exclude"),
            ("reject",),
            None,
        ]
        missed = self.lab.trials(
            "--period=early", "--product=lax", "--category=spam", "--misjudged"
        )
        trials = self.chance.sample(missed, len(rulings))
        for number, (trial, ruling) in enumerate(zip(trials, rulings, strict=True), 1):
            self.lab.run("dispute", "open", trial["id"], "--product=lax", "--reason=no", "--late")
            if ruling:
                self.lab.run("dispute", ruling[0], number, *ruling[1:], "--reason=its log")

    def _edit_calendar(self):
        """A closed period keeps the days of its closing, and an open one takes the new ones."""
        self.days |= {"early": (self.chance.randint(3, 6), 7), "late": (15, 19)}
        self._configure()
