"""Lists that hold what many people share, and what a report says of how a list was asked."""

import jsonschema
import pytest

from advised import import_distinct
from fake_lists import FakeApi, FakeDns, codes, reverse, zone
from harness import make_mail
from planned import SCHEMA

GMAIL = [f"209.85.160.{n}" for n in range(1, 241)]
OWN = [f"198.51.100.{n}" for n in range(1, 101)]
HAM = [f"203.0.113.{n}" for n in range(1, 201)]


def listed(lab, name, lines, input="ip"):
    path = lab.write(name, "\n".join(lines))
    return {"name": name, "type": "file", "input": input, "path": str(path)}


def said(lab, *args):
    return " ".join(lab.run(*args).stdout.split())


def import_senders(lab, spam, ham):
    import_distinct(lab, "spam", [{"ip": ip} for ip in spam])
    import_distinct(lab, "ham", [{"ip": ip} for ip in ham])
    lab.run("run")


def test_catches_on_a_provider_earn_no_rank_and_no_weight_without_its_ham(lab):
    lab.configure([listed(lab, "google", ["209.85.128.0/17"]), listed(lab, "own", OWN[:70])])
    assert "lists 2 of 5 canaries" in said(lab, "check")
    import_senders(lab, [ip for pair in zip(GMAIL, OWN, strict=False) for ip in pair], HAM)

    report = lab.json("report", "partial")
    jsonschema.validate(report, SCHEMA)
    google, own = sorted(report["products"], key=lambda product: product["name"])
    assert (google["catch_rate"], google["rank"], own["rank"]) == (50, None, 1)
    assert google["catches"] == {"dedicated": 0, "shared": 100, "not_shown_safe": 100, "items": []}
    assert (own["catches"]["dedicated"], own["canaries"]["listed"]) == (70, [])
    assert "no list should hold: 209.85.160.197, 209.85.160.199" in said(
        lab, "report", "partial", "--all"
    )
    assert lab.json("combine", "--fit", "google", "own")["weights"] == {"google": 0, "own": 1}


@pytest.mark.parametrize(
    ("held", "rival", "ranks", "weight"),
    [(40, 70, (None, 1), 0), (40, 30, (1, 2), 0), (2, 51, (1, 2), 1)],
)
def test_a_list_that_also_sweeps_a_provider(lab, held, rival, ranks, weight):
    mixed, plain = OWN[::2] + GMAIL[:held], OWN[1::2] + OWN[::2]
    lab.configure([listed(lab, "mixed", mixed), listed(lab, "plain", plain[:rival])])
    import_senders(lab, sorted(OWN + GMAIL[:40], key=lambda ip: ip[::-1]), HAM[:100])
    report = lab.report("partial")
    assert (report["mixed"]["rank"], report["plain"]["rank"]) == ranks
    assert lab.json("combine", "--fit", "mixed", "plain")["weights"]["mixed"] == weight
    is_warned = "mixed: Lists senders or hosts that many" in said(lab, "report", "partial")
    assert is_warned == (ranks[0] == 1 and weight == 0)


def test_a_fit_says_so_if_no_list_may_vote(lab):
    lab.configure([listed(lab, "mixed", OWN[::2] + GMAIL[:40])])
    import_senders(lab, sorted(OWN + GMAIL[:40], key=lambda ip: ip[::-1]), HAM[:100])
    assert "no product has a vote that counts" in lab.json("combine", "--fit")["finding"]


def test_no_vote_is_advised_that_one_of_its_members_beats(lab):
    """Two lists are of use together all along, and a third catches all the later spam alone."""
    spam = OWN[:100]
    lists = {"a": spam[::4], "b": spam[1::4] + spam[2::4], "late": spam[50:]}
    lab.configure([listed(lab, name, lines) for name, lines in lists.items()])
    import_senders(lab, spam, HAM[:100])
    fit = lab.json("combine", "--fit")
    assert (fit["gain"], fit["rival"], fit["before"]["final_score"]) == (False, "late", 100)


def test_pending_trials_do_not_narrow_an_interval(lab):
    """All false positives are of one address."""
    lab.configure([listed(lab, "list", [HAM[0]])])
    import_distinct(lab, "ham", [{"ip": ip} for ip in [HAM[0]] * 20 + HAM[1:100]])
    lab.run("run", "--limit", 40)
    begun = lab.report("partial")["list"]

    lab.run("exclude", *(trial["id"] for trial in lab.trials("--outcome", "pending")))
    whole = lab.report("partial")["list"]
    assert (begun["trials"], whole["trials"]) == (119, 40) and whole["fp_rate"] > 0
    assert begun["intervals"] == whole["intervals"]


@pytest.mark.parametrize(("ham_from_there", "weight"), [(10, 0), (140, 1)])
def test_ham_from_the_provider_can_show_a_list_safe(lab, ham_from_there, weight):
    lab.configure([listed(lab, "picky", GMAIL[:100])])
    import_senders(lab, GMAIL[:100], GMAIL[100:][:ham_from_there] + HAM[:100])
    assert lab.json("combine", "--fit", "picky")["weights"] == {"picky": weight}


def test_the_report_names_the_items_behind_most_catches(lab):
    lab.configure([listed(lab, "names", ["t.co", "bad.example", "github.io"], "domain")])
    hosts = ["t.co"] * 3 + ["bad.example"] * 4 + ["a.github.io"]
    lab.import_mails([make_mail(links=[f"https://{host}/a"]) for host in hosts], "spam")
    lab.run("run")
    catches = lab.report("partial")["names"]["catches"]
    assert (catches["dedicated"], catches["shared"]) == (4, 4)
    assert [(one["item"], one["mails"], one["shared"]) for one in catches["items"]] == [
        ("bad.example", 4, None),
        ("t.co", 3, "t.co"),
    ]
    assert "First caught" not in said(lab, "report", "partial", "--all")


def test_a_public_report_says_how_each_was_asked_and_holds_no_key(lab, start):
    key = "abcdefghijklmnopqrstuvwxyz"
    dns = start(FakeDns(zone({f"{reverse(OWN[0])}.{key}": codes("127.0.0.3")})))
    api = start(FakeApi(lambda _: (200, {"score": 0})))
    shown = {"public": True, "test_listed": False}
    lab.configure(
        [
            dns.product(zone=f"{key}.bl.test", listed=["127.0.0.2-4"], **shown),
            api.product(url=f"{api.base}/{key}/{{item}}", reuse="1h", **shown),
        ]
    )
    import_senders(lab, OWN[:1], HAM[:1])
    asked = {n: product["asked"] for n, product in lab.report("partial", "--public").items()}
    assert [
        (one["at"], one["listed_by"], one["reuse"]) for one in map(asked.get, ("list", "api"))
    ] == [
        ("{key}.bl.test", "127.0.0.2-127.0.0.4", 0),
        (api.base.removeprefix("http://"), "/score at least 50", 3600),
    ]
    text = said(lab, "report", "partial", "--all", "--public")
    assert "{key}.bl.test" in text and key not in text
