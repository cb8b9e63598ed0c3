"""extract on whole files: the labelled cases, every kind of mailbox, and hostile mail.

The mails in extraction/ are invented, and their answers in expected.tsv are model-labelled.
"""

import csv
import gzip
import json
import os
from pathlib import Path

import pytest

from harness import Lab

CASES = Path(__file__).parent / "extraction"
ROWS = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))
FROM = b"From a@a.test Mon Mar  9 14:05:00 2026\n"


def mail(name):
    hop = b"Received: from h.test (r.test [203.0.113.7]) by mx\n"
    return hop + b"Subject: s\n\nSee https://www.%s.com/x\n" % name.encode()


def domains_by_source(lines):
    return [(line["source"], *line["domains"]) for line in lines]


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("extract") / "lab") as lab:
        lines = lab.json_lines("extract", "--trusted", "192.0.2.0/28,2001:db8:0:1::/64", CASES)
    return {Path(line["source"]).name: line for line in lines}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_labelled_case(extracted, row):
    line = extracted[row["file"]]
    assert row["sending_ip"] in ("-", line["ip"] or "null"), row["reason"]
    assert set(row["must_find"].split(",")) - {"-"} <= set(line["domains"]), row["reason"]
    assert not set(row["must_not_find"].split(",")) & set(line["domains"]), row["reason"]


def test_a_line_has_every_field(lab):
    done = lab.run("extract", "-", input=mail("a").decode())
    assert json.loads(done.stdout) == {
        "source": "-",
        "ip": "203.0.113.7",
        "helo": "h.test",
        "rdns": "r.test",
        "urls": ["https://www.a.com/x"],
        "hosts": ["www.a.com"],
        "domains": ["a.com"],
    }


def test_every_kind_of_mailbox_is_read_in_order(lab):
    two = FROM + mail("b") + b"\n" + FROM + mail("c")
    lab.write("in/1 café.txt", b"\xef\xbb\xbf" + mail("a").replace(b"\n", b"\r\n"))
    lab.write("in/2", gzip.compress(two))
    lab.write("in/3.mbox", FROM + mail("d"))
    lab.write("in/4/.Junk/new/1", mail("e"))
    lab.write("in/4/cur/1:2,S", two)
    lab.write("in/4/new/1", mail("f"))
    lab.write("in/4/tmp/1", mail("unfinished"))
    lab.write("in/5/tmp/1", mail("g"))
    lab.write(os.fsdecode(b"in/6\xe9"), mail("h"))
    assert domains_by_source(lab.json_lines("extract", "in/")) == [
        ("in/1 café.txt", "a.com"),
        ("in/2:1", "b.com"),
        ("in/2:2", "c.com"),
        ("in/3.mbox", "d.com"),
        ("in/4/.Junk/new/1", "e.com"),
        ("in/4/cur/1:2,S", "b.com", "c.com"),
        ("in/4/new/1", "f.com"),
        ("in/5/tmp/1", "g.com"),
        ("in/6\ufffd", "h.com"),
    ]


def test_what_cannot_be_read_is_named_and_the_rest_is_read(lab):
    folder = lab.write("in/good.eml", mail("a")).parent
    lab.write("in/photo.eml", b"\x89PNG\r\n\x1a\n")
    two = FROM + mail("b") + b"\n" + FROM + mail("c")
    lab.write("in/cut.gz", gzip.compress(two, 0)[:-12])
    lab.write("in/huge.gz", gzip.compress(mail("d") + bytes(64 << 20), 1))
    (folder / "loop").symlink_to(".")
    os.mkfifo(folder / "pipe")
    done = lab.run("extract", "in", "missing", expect=1)
    lines = map(json.loads, done.stdout.splitlines())
    assert domains_by_source(lines) == [("in/cut.gz:1", "b.com"), ("in/good.eml", "a.com")]
    for words in (
        "in/photo.eml: it is not mail",
        "in/cut.gz: it is cut short",
        "in/huge.gz: the mail is over the size limit",
        "in/loop: it leads back",
        "in/pipe: it is not a regular file",
        "missing: No such file",
    ):
        assert words in done.stderr


def test_bad_arguments(lab):
    assert "found no mail" in lab.run("extract", "missing", expect=1).stderr
    assert "10.0.0.0/33" in lab.run("extract", "--trusted", "10.0.0.0/33", "x", expect=2).stderr


def test_hostile_mail_is_read_and_relayed_and_harms_no_other(lab, fake_filter):
    link = b"\nhttp://found.com/\n"
    html = b"Subject: s\nContent-Type: text/html\n\n"
    multipart = b"Subject: s\nContent-Type: multipart/mixed; boundary=b%d\n\n--b%d\n"
    hostile = {
        "groups": (b"To: " + b"a:" * 100_000 + b"\n" + link, None),
        "comments": (b"From: " + b"(" * 200_000 + b"\n" + link, None),
        "nested": (b"".join(multipart % (i, i) for i in range(2000)) + link, ["nesting"]),
        "siblings": (multipart % (0, 0) + b"\nx\n--b0\n" * 100_000 + link, ["parts"]),
        "open-tags": (html + b"<div><b>" * 30_000 + link, None),
        "attributes": (html + b"<a " + b"x=y " * 50_000 + b">" + link, None),
        "one-word": (b"Subject: s\n\n" + b"a.b?" * 30_000 + link, None),
    }
    paths = lab.import_mails([text for text, _ in hostile.values()] + [mail("found")])
    lines = lab.json_lines("extract", *paths)
    assert [line["domains"] for line in lines] == [["found.com"]] * len(paths)
    assert [line.get("limits") for line in lines] == [row[1] for row in hostile.values()] + [None]

    product = fake_filter()
    lab.configure(products=[product.product()], feeds=[{"name": "test", "hide": ["found.com"]}])
    lab.run("run")
    assert set(lab.outcomes("fake")) == set(paths)
    assert set(lab.outcomes("fake").values()) == {"passed"}
