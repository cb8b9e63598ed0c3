"""import, with its label files, and the way back out by export mail."""

import csv
import mailbox

import pytest

from harness import make_mail, make_mbox


def labels(lab):
    """The label of each stored mail, in order of id."""
    folder = lab.scratch / f"out{len(list(lab.scratch.iterdir()))}"
    folder.mkdir()
    lab.run("export", "mail", "--out", folder / "m", "--labels", folder / "labels.csv")
    with (folder / "labels.csv").open(newline="") as rows:
        return [row["categories"] for row in csv.DictReader(rows)]


@pytest.fixture
def corpus(lab):
    for name in ("a.eml", "b é.eml", "c.eml"):
        lab.write(f"corpus/data/{name}", make_mail(name))
    return lab.scratch / "corpus"


def test_the_summary_counts_stored_duplicate_and_skipped(lab, corpus):
    lab.write("corpus/data/copy.eml", (corpus / "data/a.eml").read_bytes())
    lab.write("corpus/data/notes.json", '{"not": "mail"}')
    done = lab.run("import", "--feed", "f", "--category", "ham", corpus, "gone.eml", expect=1)
    assert done.stdout.splitlines() == [
        "f: 3 stored, 1 duplicate, 1 skipped (1 not mail), 1 lost (1 unreadable)",
        "  corpus/data: 3 ham, 1 duplicate, 1 skipped (1 not mail)",
        "  gone.eml: 1 lost (1 unreadable)",
    ]
    assert "notes.json" in done.stderr and "gone.eml" in done.stderr


def test_a_duplicate_keeps_its_first_label_within_its_feed(lab, corpus):
    lab.run("import", "--feed", "f", "--category", "ham", corpus)
    again = lab.run("import", "--feed", "f", "--category", "spam", corpus)
    assert "0 stored, 3 duplicates" in again.stdout and "first label" in again.stderr
    lab.run("import", "--feed", "other", "--category", "Phishing", corpus)
    assert labels(lab) == ["ham"] * 3 + ["spam,phishing"] * 3


def test_a_forgotten_label_can_be_given_by_importing_again(lab, corpus):
    lab.run("import", "--feed", "f", corpus)
    assert "now have: 3" in lab.run("import", "--feed", "f", "--category", "ham", corpus).stderr
    assert labels(lab) == ["ham"] * 3


def test_more_mail_than_one_batch_keeps_its_order(lab):
    mails = [make_mail(f"number {i}") for i in range(4500)]
    done = lab.run("import", "--feed", "f", lab.write("big.mbox", make_mbox(mails + mails[:9])))
    assert "4500 stored, 9 duplicates" in done.stdout
    assert "without a label" in done.stderr
    lab.run("export", "mail", "--out", "out.mbox")
    box = mailbox.mbox(lab.scratch / "out.mbox")
    assert [box.get_bytes(key) for key in box.iterkeys()] == mails


def test_a_dash_is_standard_output_and_never_a_file(lab):
    lab.run("import", "--feed", "f", lab.write("a.eml", make_mail("only one")))
    assert "only one" in lab.run("export", "mail", "--out", "-").stdout
    for args in (("export", "mail", "--out", "box", "--labels", "-"), ("backup", "-")):
        assert "cannot go to standard output" in lab.run(*args, expect=2).stderr
    assert not (lab.scratch / "-").exists() and not (lab.scratch / "box").exists()


@pytest.mark.parametrize(
    ("args", "status", "cause"),
    [
        (["--feed", "", "corpus"], 2, "feed's name"),
        (["--feed", "f"], 2, "PATH"),
        (["--feed", "f", "--category", "spamm", "corpus"], 2, "spamm"),
        (["--feed", "f", "--category", "ham,spam", "corpus"], 2, "both"),
        (["--feed", "f", "--labels", "gone.csv"], 1, "gone.csv"),
        (["--feed", "f", "--labels", "/dev/null", "corpus"], 1, "gives no mail a label"),
        (["--feed", "f", "gone"], 1, "no mail"),
    ],
)
def test_a_wrong_call_stores_nothing(lab, corpus, args, status, cause):
    assert cause in lab.run("import", *args, expect=status).stderr
    assert labels(lab) == []


SHEET = "Labels\r\nFile;Category\r\n{0}a.eml;Ham\r\n{0}b é.eml;phishing\r\n{0}c.eml;newsletter\r\n"


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("ham ../data/a.eml\nphishing ../data/b é.eml\nnewsletter ../data/c.eml\n", []),
        (SHEET.format("..\\data\\").encode("utf-8-sig"), []),
        (SHEET.format("").encode("utf-16"), ["corpus/data"]),
        (SHEET.format("corpus/data/"), ["corpus/full/../data"]),
    ],
)
def test_a_label_file_finds_its_mails(lab, corpus, text, paths):
    index = lab.write("corpus/full/index", text)
    assert lab.run("import", "--feed", "f", "--labels", index, *paths).stderr == ""
    assert labels(lab) == ["ham", "spam,phishing", "newsletter"]


def test_rows_and_mails_without_a_partner_are_counted(lab, corpus):
    lab.write("elsewhere.eml", make_mail())
    index = lab.write("index", "spam a.eml\nham gone.eml\nham elsewhere.eml\n")
    done = lab.run("import", "--feed", "f", "--labels", index, corpus / "data", expect=1)
    assert "3 stored, 0 duplicates, 0 skipped, 1 lost (1 missing)" in done.stdout
    assert "gone.eml" in done.stderr and "matched none of these mails: 1" in done.stderr
    assert labels(lab) == ["spam", "", ""]


@pytest.mark.parametrize(
    ("last", "cause"), [("hamm data/c.eml", "hamm"), ("ham data/a.eml", "another label")]
)
def test_a_wrong_row_stops_the_import_before_it_begins(lab, corpus, last, cause):
    index = lab.write("corpus/index", f"spam data/a.eml\n{last}\n")
    message = lab.run("import", "--feed", "f", "--labels", index, expect=2).stderr
    assert "index:2: " in message and cause in message
    assert labels(lab) == []


def test_the_label_file_wins_over_the_option_and_that_over_the_feed(lab, corpus):
    rule = {"header": "Subject", "match": "^b", "category": "unwanted"}
    lab.configure(feeds=[{"name": "f", "category": "spam", "rules": [rule]}])
    index = lab.write("corpus/index", "newsletter data/c.eml\n")
    lab.run("import", "--feed", "f", "--labels", index, corpus / "data")
    lab.run("import", "--feed", "g", "--labels", index, "--category", "ham", corpus / "data")
    assert labels(lab) == ["spam", "spam,unwanted", "newsletter", "ham", "ham", "newsletter"]


AWKWARD = [
    make_mail("from lines", "a\n\nFrom here\nSubject: no header\n>From there\n>>From afar\n"),
    make_mail("no last line end", "cut"),
    make_mail("empty lines at the end", "text\n\n\n"),
    make_mail("crlf", "one\nFrom two\n").replace(b"\n", b"\r\n"),
    make_mail("bytes") + b"\0\xff\r bare\n",
]


@pytest.mark.parametrize("kind", ["mbox", "maildir"])
def test_exported_mail_imports_again_unchanged(lab, kind):
    lab.import_mails(AWKWARD[:3], "ham", feed="first")
    lab.import_mails(AWKWARD[3:], "phishing,malware", feed="first")
    lab.run("export", "mail", "--format", kind, "--out", "box", "--labels", "box.csv")
    assert "0 stored, 5 duplicates" in lab.run("import", "--feed", "first", "box").stdout
    lab.run("import", "--feed", "second", "--labels", "box.csv")
    assert labels(lab) == (["ham"] * 3 + ["spam,phishing,malware"] * 2) * 2
    lab.run("export", "mail", "--feed", "second", "--format", "maildir", "--out", "dir")
    assert [file.read_bytes() for file in sorted((lab.scratch / "dir/cur").iterdir())] == AWKWARD


def test_export_overwrites_nothing(lab):
    lab.import_mails([make_mail()])
    kept = lab.write("old/kept", "precious")
    lab.run("export", "mail", "--out", kept, expect=1)
    lab.run("export", "mail", "--format", "maildir", "--out", kept.parent, expect=1)
    assert [file.read_text() for file in kept.parent.iterdir()] == ["precious"]
