"""The partial track beside dnsperf, rblcheck and curl."""

import functools
import itertools
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import Cost, in_turns, require, show, show_costs, speed_ratios, timed
from workload import Lab, Plan, invented_mails, sending_ip, write_mbox

from labkit.dns import DOMAIN_ZONE, IP_ZONE, Rbldnsd
from labkit.nginx import Nginx

WINDOW = 64
LISTED_ONE_IN = 4
LINKS_PER_MAIL = 20

# rblcheck asks only the system's resolver, on port 53. So it gets a network of its own, in which
# that is rbldnsd.
RBLCHECK = """\
ip link set lo up && mount --bind "$1/resolv.conf" /etc/resolv.conf || exit
cd "$1" && rbldnsd -q -b 127.0.0.1/53 -w "$2" -p "$1/pid" "$3:ip4set:ip4" || exit
TIMEFORMAT='%R %U %S'
time rblcheck -c -s "$3" - <"$1/addresses" >"$1/answers"
kill "$(cat "$1/pid")"
"""


@contextmanager
def asking(
    plan: Plan, product: dict[str, object], count: int, **outcomes: int
) -> Iterator[Callable[[], Cost]]:
    """Each call is a new run over mails that all have another sending IP."""
    runs = itertools.count()

    def ask() -> Cost:
        cost = lab.timed("run", "--name", f"run{next(runs)}")
        lab.require_outcomes("partial", **outcomes)
        return cost

    with Lab(plan) as lab:
        lab.configure([product])
        lab.take(write_mbox(lab.path / "mbox", count, 0))
        yield ask


def by_dnsperf(server: Rbldnsd, queries: Path) -> Cost:
    return timed("dnsperf", *f"-s 127.0.0.1 -p {server.port} -n 1 -q {WINDOW} -d".split(), queries)


def by_rblcheck(folder: Path, zones: Path, count: int) -> Cost:
    (folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    (folder / "addresses").write_text("".join(f"{sending_ip(n)}\n" for n in range(count)))
    command = ["unshare", "--net", "--mount", "bash", "-c", RBLCHECK, "-", folder, zones, IP_ZONE]
    said = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    clear = (folder / "answers").read_text().count("not listed")
    require(clear == count - count // LISTED_ONE_IN, "rblcheck found the listed addresses")
    seconds, user, system = map(float, said.stderr.split()[-3:])
    return Cost(seconds, user + system)


def file(plan: Plan) -> None:
    """Loading a list of addresses, and one of names, from a file"""
    count = plan.size(1000000)
    entries: dict[str, Callable[[int], str]] = {
        "ip": lambda number: sending_ip(number * 7919 % count),
        "host": lambda number: f"www.shop-{number * 7919 % count}.example",
    }
    for input, entry in entries.items():
        path = plan.folder / f"{input}.txt"
        path.write_text("".join(f"{entry(number)}\n" for number in range(count)))
        with Lab(plan) as lab:
            lab.configure([{"name": "list", "type": "file", "input": input, "path": str(path)}])
            require(lab.json("lookup", entry(1))["answer"] == "listed", "the list was loaded")
            (ours,) = in_turns(plan.times, functools.partial(lab.timed, "lookup", entry(1)))
        show(f"{input}: seconds of CPU for a million", [c.cpu * 1e6 / count for c in ours], most=2)


def dns(plan: Plan) -> None:
    """DNS lookups of distinct addresses at rbldnsd; only spamlab stores the evidence"""
    count = max(plan.size(300000), 60000)
    few = count // 10
    listed = [sending_ip(number) for number in range(0, count, LISTED_ONE_IN)]
    queries = plan.folder / "queries"
    names = (".".join(reversed(sending_ip(number).split("."))) for number in range(count))
    queries.write_text("".join(f"{name}.{IP_ZONE} A\n" for name in names))

    with Rbldnsd(ip4=["127.0.0.2", *listed], ttl=300) as server:
        product = server.product("list", "ip", concurrency=WINDOW, reasons=False)
        outcomes = {"listed": len(listed), "clear": count - len(listed)}
        with asking(plan, product, count, **outcomes) as by_lab:
            ours, dnsperf, rblcheck = in_turns(
                plan.times,
                by_lab,
                peers=[
                    lambda: by_dnsperf(server, queries),
                    lambda: by_rblcheck(plan.folder, server.folder, few),
                ],
            )
    show_costs("spamlab", ours, count)
    show_costs("dnsperf", dnsperf, count)
    show_costs("rblcheck", rblcheck, few)
    show("rate, times dnsperf's", speed_ratios(ours, dnsperf), least=0.5)
    show("rate, times rblcheck's", speed_ratios(ours, rblcheck, count / few), least=4)


def write_linking_mbox(path: Path, domains: list[str]) -> Path:
    links = (
        f"See https://www.{domain}/offer?id={n}\n".encode() for n, domain in enumerate(domains)
    )
    with path.open("wb") as mbox:
        for mail in invented_mails(len(domains) // LINKS_PER_MAIL, 0):
            mbox.write(b"From user@sender.example Thu Jan  1 12:00:00 2026\n" + mail)
            mbox.write(b"".join(itertools.islice(links, LINKS_PER_MAIL)) + b"\n")
    return path


def domains(plan: Plan) -> None:
    """DNS lookups of 100,000 domains from links, 20 to a mail; only spamlab parses and stores"""
    names = [f"shop-{number}.example" for number in range(100000)]
    queries = plan.folder / "domain-queries"
    queries.write_text("".join(f"{name}.{DOMAIN_ZONE} A\n" for name in names))

    def first_run() -> Cost:
        """On a copy of the store, since a run keeps the links for all later ones."""
        with Lab(plan) as lab:
            lab.configure([server.product("list", "domain", concurrency=WINDOW, reasons=False)])
            shutil.copytree(imported.path / "store", lab.path / "store")
            os.sync()
            cost = lab.timed("run")
            lab.require_outcomes("partial", listed=len(names) // LINKS_PER_MAIL)
            (product,) = lab.json("report", "partial")["products"]
            require(
                product["items"]["legitimate"]["answered"] == len(names),
                "every domain was answered",
            )
            return cost

    with (
        Lab(plan) as imported,
        Rbldnsd(domains=["test", *names[::LISTED_ONE_IN]], ttl=300) as server,
    ):
        imported.take(write_linking_mbox(imported.path / "mbox", names))
        ours, dnsperf = in_turns(plan.times, first_run, peers=[lambda: by_dnsperf(server, queries)])
    show_costs("spamlab", ours, len(names))
    show_costs("dnsperf", dnsperf, len(names))
    show("rate, times dnsperf's", speed_ratios(ours, dnsperf), least=0.8)


def http(plan: Plan) -> None:
    """HTTP lookups at nginx; only spamlab stores the evidence"""
    count = max(plan.size(100000), 20000)
    reply = """access_log off; location / { return 200 '{"data":{"score":7}}'; }"""

    with Nginx(reply, http="keepalive_requests 1000000;") as server:
        url = f"http://{server.address}/check?ip="
        product: dict[str, object] = {
            "name": "api",
            "type": "http",
            "input": "ip",
            "url": url + "{item}",
            "concurrency": WINDOW,
            "listed_if": {"pointer": "/data/score", "at_least": 50},
        }
        options = f"-q --silent --fail --noproxy * --parallel --parallel-max {WINDOW}"
        with asking(plan, product, count, clear=count) as by_lab:
            ours, theirs = in_turns(
                plan.times,
                by_lab,
                peers=[lambda: timed("curl", *options.split(), f"{url}[1-{count}]")],
            )
    show_costs("spamlab", ours, count)
    show_costs("curl", theirs, count)
    show("rate, times curl's", speed_ratios(ours, theirs), least=1.2)


def items(plan: Plan) -> None:
    """report partial in JSON, on 3 lists and mails that all have another sending IP"""
    count = plan.size(1000000)
    listed = [sending_ip(number) for number in range(0, count, LISTED_ONE_IN)]

    with Lab(plan) as lab, Rbldnsd(ip4=["127.0.0.2", *listed], ttl=300) as server:
        lab.configure([server.product(f"list{n}", "ip", reasons=False) for n in range(3)])
        mbox = write_mbox(lab.path / "mbox", count, 0)
        lab.timed("import", "--feed", "stored", "--category", "spam", mbox)
        lab.timed("run")
        lab.require_outcomes("partial", listed=len(listed), clear=count - len(listed))
        whole, brief = in_turns(
            plan.times,
            lambda: lab.timed("report", "partial", "--format", "json"),
            lambda: lab.timed("report", "partial", "--format", "json", "--no-items"),
        )
    show_costs("with items", whole, 3 * count)
    show_costs("--no-items", brief, 3 * count)
    show("time, times that of --no-items", speed_ratios(brief, whole), most=3)
