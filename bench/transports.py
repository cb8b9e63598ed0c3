"""Each transport beside the filter's own client, on the same mails at the same concurrency."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from measure import Cost, in_turns, require, show, show_costs, speed_ratios, timed
from workload import Lab, Plan, invented_mails, sending_ip

from labkit.rspamd import Rspamd
from labkit.spamd import Spamd

MAIL_SIZE = 10240
ENVELOPE = {
    "IP": sending_ip(1),
    "Hostname": "out.sender.example",
    "Helo": "out.sender.example",
    "From": "user@sender.example",
    "Rcpt": "user@lab.test",
}


def write_mails(plan: Plan, name: str, count: int) -> Path:
    """A folder with a file for each mail, and beside it a file NAME.list that names them."""
    folder = plan.folder / name
    folder.mkdir()
    for number, mail in enumerate(invented_mails(count, MAIL_SIZE)):
        (folder / f"{number}.eml").write_bytes(mail)
    folder.with_suffix(".list").write_text("".join(f"{path}\n" for path in folder.iterdir()))
    return folder


def for_each_file(folder: Path, concurrency: int, *argv: object) -> Cost:
    xargs = ("xargs", f"--max-procs={concurrency}", "--max-args=1")
    return timed(*xargs, *argv, stdin=folder.with_suffix(".list"))


def compare(
    plan: Plan, folder: Path, product: dict[str, object], peer: str, client: Callable[[], Cost]
) -> None:
    count = len(list(folder.iterdir()))

    def through_lab() -> Cost:
        with Lab(plan) as lab:
            lab.configure([{"name": "filter"} | product])
            lab.take(folder)
            cost = lab.timed("run")
            outcomes = lab.json("report", "full")["products"][0]["outcomes"]
            require(outcomes["passed"] + outcomes["marked"] == count, "every mail has a verdict")
            return cost

    client()  # so that neither meets a cold server
    ours, theirs = in_turns(plan.times, through_lab, peers=[client])
    show_costs("spamlab", ours, count)
    show_costs(peer, theirs, count)
    show(f"rate by {product['type']}, times {peer}'s", speed_ratios(ours, theirs), least=0.95)


def spamd(plan: Plan) -> None:
    """spamd: 10 KB mails to SpamAssassin, 2 at a time"""
    folder = write_mails(plan, "spamd", max(plan.size(400), 60))
    with Spamd() as server:
        spamc = ("sh", "-c", f'exec {" ".join(server.spamc)} --full <"$0"')
        product = {"type": "spamd", "server": server.address, "concurrency": 2}
        compare(plan, folder, product, "spamc", lambda: for_each_file(folder, 2, *spamc))


def rspamd(plan: Plan) -> None:
    """rspamd: 10 KB mails by its own protocol, as a milter and as any URL, 4 at a time"""
    folder = write_mails(plan, "rspamd", max(plan.size(2000), 300))
    with Rspamd() as server:
        url = f"http://{server.scanner}/checkv2"

        def rspamc() -> Cost:
            envelope = [f"--{name.lower()}={value}" for name, value in ENVELOPE.items()]
            return timed("rspamc", f"--connect={server.scanner}", "-n", 4, *envelope, folder)

        def curl() -> Cost:
            return timed("curl", "--parallel", "--parallel-max", 4, "--config", requests)

        requests = plan.folder / "requests"
        each = f'url = "{url}"\nfail\nsilent\nheader = "Expect:"\ndata-binary = "@{{}}"\n'
        requests.write_text("next\n".join(map(each.format, folder.iterdir())))
        compare(plan, folder, {"type": "rspamd", "server": server.scanner}, "rspamc", rspamc)
        # A milter's only clients are mail servers, which are slower than rspamc.
        milter: dict[str, object] = {"type": "milter", "server": server.address}
        compare(plan, folder, milter | {"preset": "rspamd"}, "rspamc", rspamc)
        model = {"type": "http", "input": "mail", "url": url, "score_from": "/score"}
        compare(plan, folder, {**model, "threshold": 6}, "curl", curl)


def command(plan: Plan) -> None:
    """command: 10 KB mails to bogofilter, 4 at a time"""
    folder = write_mails(plan, "command", max(plan.size(2000), 300))
    words = plan.folder / "words"
    words.mkdir()
    bogofilter = ["bogofilter", "-C", "-d", str(words)]
    for flag, name in (("-s", "0.eml"), ("-n", "1.eml")):
        subprocess.run([*bogofilter, flag, "-I", folder / name], check=True)
    argv = [*bogofilter, "-e", "-v"]
    product: dict[str, object] = {"type": "command", "preset": "bogofilter", "command": argv}
    compare(plan, folder, product, "xargs", lambda: for_each_file(folder, 4, *argv, "-I"))
