"""A live lab that has been through the official period Q1, of which each test gets a copy."""

import copy
import shutil

from harness import Lab, address, free_port, libconfig, send_mail
from labkit.dns import Rbldnsd
from planned import Planned, PlannedFilter, planned_list, zone_for

PERIODS = [{"name": "Q1", "from": "2026-02-07"}, {"name": "Q2", "from": "2026-05-01"}]
# good blocks all spam, half blocks every other one, and hush blocks all spam and one ham.
PLAN = [Planned("spam", "good hush" + " half" * (n % 2)) for n in range(20)] + [
    Planned("ham", "hush" * (n == 0)) for n in range(20)
]


class Season:
    def __init__(self, start, folder):
        self.lab = start(Lab(folder))
        self.server = start(PlannedFilter(self.lab.backend_port))
        self.lists = start(Rbldnsd(domains=zone_for(["half"])))
        self.settings = {"backend": [self.lab.backend], "resolvers": [address(free_port())]}
        self.ports = {"spam": free_port(), "ham": free_port()}
        self.feeds = [
            {"name": f"{category}s", "category": category, "listen": address(port)}
            for category, port in self.ports.items()
        ]
        self.products = {
            "good": self.server.product("good"),
            "half": self.server.product("half"),
            "hush": self.server.product("hush", public=False),
            "list": planned_list(self.lists, "list", 2),
        }
        self.periods = PERIODS
        self.configure()
        self.serve("2026-02-10", PLAN)
        self.lab.clock.set("2026-03-03")

    def copy_to(self, lab):
        other = copy.copy(self)
        other.lab = lab
        for name in ("settings", "feeds", "products", "periods"):
            setattr(other, name, copy.deepcopy(getattr(self, name)))
        shutil.copytree(self.lab.path / "store", lab.path / "store")
        other.configure()
        lab.clock.set("2026-03-03")
        return other

    def configure(self):
        self.lab.configure(list(self.products.values()), self.feeds, **self.settings)
        self.lab.conf.write_text(self.lab.conf.read_text() + libconfig({"periods": self.periods}))

    def change(self, product, **settings):
        self.products[product] |= settings
        self.configure()

    def serve(self, day, plan, until=None):
        """Takes the mail on that day, and stops when all of it is settled."""
        self.lab.clock.set(day)
        serving = self.lab.spawn("serve", ports=self.ports.values())
        for mail in plan:
            assert send_mail(self.ports[mail.category], mail.content())[0] == 250
        serving.wait_for(until or self.is_settled)
        serving.stop()

    def is_settled(self):
        pending = ("list", "--run", "live", "--outcome", "pending", "--format", "json", "--track")
        return not any(self.lab.run(*pending, track).stdout for track in ("full", "partial"))

    def scores(self, *args, track="full"):
        report = self.lab.report(track, "--period", "Q1", *args)
        return {name: product["final_score"] for name, product in report.items()}
