"""Tables with a mail in each row."""

import csv
import email.policy
import gzip
import io
import json

from harness import make_mail

ROWS = [
    ("lunch", 'see you\nat "noon"', "0"),
    ("Grüße\nBcc: x@y.example", "ä " * 900, "1"),
    ("empty", "", "0"),
]
TITLES = ("Subject", "Email Text", "Label")


def delimited(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def as_pandas(titles, rows):
    """As DataFrame.to_json() writes it."""
    columns = zip(titles, zip(*rows, strict=True), strict=True)
    return json.dumps({title: dict(enumerate(cells)) for title, cells in columns})


def stored(lab, *args):
    return [(mail["categories"], mail["rebuilt"]) for mail in lab.trials("--mails", *args)]


def test_every_form_of_a_table_gives_the_same_mails(lab):
    records = [dict(zip(TITLES, (*row[:2], int(row[2])), strict=True)) for row in ROWS]
    lab.configure()
    first = lab.write("t.csv", delimited([TITLES, *ROWS]))
    assert "--spam-label" in lab.run("import", first, expect=2).stderr
    others = [
        lab.write("excel.csv", "\ufeffMy mail\n" + delimited([TITLES, (), *ROWS], delimiter=";")),
        lab.write("t.tsv.gz", gzip.compress(delimited([TITLES, *ROWS], delimiter="\t").encode())),
        lab.write("t.json", json.dumps(records, indent=1)),
        lab.write("lines", "\n".join(map(json.dumps, records))),
        lab.write("unicode.txt", delimited([TITLES, *ROWS], delimiter="\t").encode("utf-16")),
        lab.write("big-endian", ("\ufeff" + json.dumps(records)).encode("utf-16be")),
        lab.write("pandas.json", as_pandas(TITLES, ROWS)),
    ]
    lab.run("import", "--feed", "t", "--spam-label", "1", first, *others)
    for path in others:
        again = lab.run("import", "--feed", "t", "--spam-label", "1", path)
        assert "3 duplicates" in again.stdout + again.stderr, path
    assert stored(lab) == [(["ham"], True), (["spam"], True), (["ham"], True)]

    text = lab.run("explain", 2, "--stored").stdout
    mail = email.message_from_string(text, policy=email.policy.strict)
    assert (mail["Subject"], mail["Bcc"]) == ("Grüße Bcc: x@y.example", None)
    assert mail.get_content().strip() == ROWS[1][1].strip()


def test_long_utf16_and_the_dates_of_pandas_are_read_whole(lab):
    titles, text = ("text", "date"), "\U0001f600x" * 40000  # some pair lies across two blocks
    clean = delimited([titles, (text, "2024-03-01 10:00:00")])
    lab.configure()
    lab.run(
        "import",
        "--feed=t",
        "--category=ham",
        lab.write("clean.csv", clean),
        lab.write("wide.csv", clean.encode("utf-16")),
        lab.write("pandas.json", as_pandas(titles, [(text, 1709287200000)])),
    )
    cut = lab.run("import", lab.write("cut.csv", clean.encode("utf-16")[:1001]), expect=1)
    assert "cut short" in cut.stderr and stored(lab) == [(["ham"], True)]


def test_raw_mails_stay_whole_and_no_lost_row_is_quoted(lab):
    raw = [make_mail(str(n)).decode() for n in range(2)]
    rows = [("message", "class"), (raw[0], "Safe Email"), ("secret",), (raw[1], "Phishing Email")]
    lab.configure()
    done = lab.run("import", lab.write("t.csv", delimited(rows) + '"secret, open'), expect=1)
    assert "t.csv:2" in done.stderr and "t.csv:4" in done.stderr
    assert "secret" not in done.stderr + done.stdout
    assert stored(lab) == [(["ham"], False), (["spam", "phishing"], False)]
    assert lab.run("explain", 2, "--stored").stdout == raw[1]
    assert "to_csv" in lab.run("import", lab.write("t.parquet", b"PAR1\0\0"), expect=1).stderr


def test_a_control_fails_where_source_and_label_go_together(lab):
    rows = lab.write("p.csv", "id,verdict\n1,spam\n")
    lab.configure([{"name": "p", "type": "predictions", "path": str(rows)}])
    for feed, ham_sender in (("mixed", "a@x.example"), ("merged", "")):
        kinds = [("spam", "a@x.example"), ("ham", ham_sender)] * 20
        table = [(f"{feed} {n}", *kind) for n, kind in enumerate(kinds)]
        path = lab.write(f"{feed}.csv", delimited([("text", "label", "sender"), *table]))
        lab.run("import", "--feed", feed, path)
    lab.run("run")
    for feed, passed in (("mixed", True), ("merged", False)):
        controls = lab.json("report", "full", "--feed", feed)["fairness"]
        assert [one["passed"] for one in controls if one["control"] == "tables"] == [passed]
