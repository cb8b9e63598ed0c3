"""Reference sets: labelled IPs, domains and URLs without mail."""

import pytest

from fake_lists import FakeDns, codes, import_ips, reverse, zone

LISTED = codes("127.0.0.2")
SET = """Our reference set
Item;Label
203.0.113.1;spam
203.0.113.2;spam
203.0.113.3;ham
203.0.113.4;ham
203.0.113.5;ham
203.0.113.6;ham
10.0.0.1;ham
BAD.example.;spam
http://www.bad.example/a,b;phishing
missed.example;spam
https://also.missed.example/;spam
good.example;ham
"""


@pytest.fixture
def lists(start):
    listed = [reverse("203.0.113.1"), reverse("203.0.113.3"), "bad.example"]
    server = start(FakeDns(zone(dict.fromkeys(listed, LISTED))))
    return [server.product("ips"), server.product("names", "domain", ip_hosts=True)]


def rates(lab, *args):
    return {n: (p["catch_rate"], p["fp_rate"]) for n, p in lab.report("partial", *args).items()}


def test_each_list_is_scored_on_the_items_of_its_kind(lab, lists):
    lab.configure(lists)
    path = lab.write("set.csv", SET)
    assert "12 stored" in lab.run("import", "--items", path).stdout
    assert "0 stored, 12 duplicates" in lab.run("import", "--items", path).stdout
    lab.run("run")
    assert rates(lab) == {"ips": (50, 25), "names": (50, 0)}
    assert lab.json("report", "partial")["unit"] == "item"
    text = " ".join(lab.run("report", "partial", "--all").stdout.split())
    assert "12 items" in text and "10,000 items" in text
    assert "mails" not in text.partition("Method")[0]
    assert "bad.example (import): listed" in lab.run("explain", "9").stdout


def test_items_reach_no_filter_and_share_no_rate_with_mail(lab, lists, fake_filter):
    filter = fake_filter()
    lab.configure([filter.product("filter"), *lists])
    lab.run("import", "--items", lab.write("set.csv", SET))
    import_ips(lab, ["203.0.113.1"], "spam")
    import_ips(lab, ["203.0.113.4"], "ham")
    assert "filter: 2 mails" in lab.run("run", "--dry-run").stdout
    lab.run("run")
    assert [trial["outcome"] for trial in lab.trials("--product", "filter")] == ["passed"] * 2
    assert lab.report("full")["filter"]["outcomes"]["pending"] == 0
    assert rates(lab)["ips"] == (100, 0)
    assert "report partial --items" in " ".join(lab.run("report", "partial").stdout.split())
    assert rates(lab, "--items")["ips"] == (50, 25)
    assert len(lab.trials("--product", "ips", "--misjudged", "--feed", "set.csv")) == 2
    lab.run("verify")


def test_a_plain_list_takes_its_label_from_the_option_unless_a_line_has_one(lab, lists):
    lab.configure(lists)
    path = lab.write("bad.txt", "; of today\r\n203.0.113.1 # SBL1\r\n\r\n203.0.113.3 ham\r\n")
    assert (
        "bad.txt:2: this item has no label" in lab.run("import", "--items", path, expect=2).stderr
    )
    lab.run("import", "--items", "--category", "spam", path)
    lab.run("run")
    assert rates(lab)["ips"] == (100, 100)


@pytest.mark.parametrize("item", ["203.0.113.0/24", "203.0.113.300", "203.0.113", "word"])
def test_a_bad_item_is_named_and_nothing_is_stored(lab, item):
    path = lab.write("bad.txt", f"203.0.113.1\n{item}\n")
    said = lab.run("import", "--items", "--category=spam", path, expect=2).stderr
    assert f'bad.txt:2: "{item}" is no' in said
    assert lab.json("status")["mails"] == 0


@pytest.mark.parametrize(
    "text",
    [
        "127.0.0.1 localhost\n0.0.0.0 bad.example missed.example # two\n",
        "! Mine\n||bad.example^\n||missed.example^\n||ok.example^\n@@||ok.example^\na.example##b\n",
        "hxxps://bad[.]example/a\nmissed[.]example\n",
    ],
)
def test_items_are_read_as_a_list_is(lab, lists, text):
    lab.configure(lists[1:])
    path = lab.write("list.txt", text)
    assert "2 stored" in lab.run("import", "--items", "--category=spam", path).stdout
    lab.run("run")
    assert rates(lab) == {"names": (50, None)}
