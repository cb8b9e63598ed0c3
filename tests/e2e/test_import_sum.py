"""import accounts for every mail, and guesses no label.

IMPORT_SEEDS=200 tries more damaged mailboxes.
"""

import bz2
import gzip
import lzma
import os
import random
import re
import subprocess
import tarfile
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from harness import make_mail, make_mbox, wait_until
from harness.imap import FaultyImap
from harness.imported import labels_by_subject
from harness.rig import exported

FILES = Path(__file__).parent / "files"
SEEDS = range(int(os.environ.get("IMPORT_SEEDS", "8")))
SUBMITTED = {"Received": "from pc ([203.0.113.5]) by mail.corp.example with ESMTPSA id 1"}


def totals(done):
    """Stored, known, skipped and lost."""
    line = done.stdout.splitlines()[0]
    found = (re.search(rf"(\d+) {word}", line) for word in ("stored", "dupl", "skipped", "lost"))
    return [int(match[1]) if match else 0 for match in found]


def scored(lab):
    mails = lab.json_lines("list", "--mails", "--format", "json")
    return {
        m["subject"]: m["categories"][0] for m in mails if m["categories"] and not m["excluded"]
    }


def tarred(files):
    with tarfile.open(fileobj=(buffer := BytesIO()), mode="w") as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, BytesIO(content))
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


PACKERS = [
    lambda files: gzip.compress(tarred(files), mtime=0),
    lambda files: bz2.compress(tarred(files), 1),
    lambda files: lzma.compress(tarred(files), preset=0),
    lambda files: zstd(tarred(files)),
    zipped,
    lambda files: tarred({f"{k}.gz": gzip.compress(v, mtime=0) for k, v in files.items()}),
    lambda files: gzip.compress(zipped(files), mtime=0),
]


def random_mailbox(chance):
    """Its mails by folder, and the right label of each that may have one."""
    folders, truth = {}, {}
    for folder, label in {
        "Inbox": "ham",
        "Junk": "spam",
        "Spambox": None,
        "Lähetetyt": None,
    }.items():
        for number in range(chance.randint(4, 12)):
            subject, ip = f"{folder}{number}", None if folder == "Lähetetyt" else "198.51.100.9"
            mail = make_mail(subject, chance.randbytes(6000).hex() + "\n", ip=ip)
            folders.setdefault(folder, []).append(mail)
            truth |= {subject: label} if label else {}
    return folders, truth


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_is_counted_and_never_scored(lab, seed):
    chance = random.Random(seed)
    folders, truth = random_mailbox(chance)
    mails = [mail for folder in folders.values() for mail in folder]
    if chance.random() < 0.5:
        files = {f"{name}.mbox": make_mbox(box) for name, box in folders.items()}
    else:
        files = {f"{k}/cur/{n}.x": m for k, box in folders.items() for n, m in enumerate(box)}
    whole = PACKERS[seed % len(PACKERS)](files)
    damaged, at = bytearray(whole), chance.randrange(len(whole))
    damaged[at] ^= 1 << chance.randrange(8)
    lab.write("box", bytes(damaged if chance.random() < 0.75 else whole[:at]))

    done = lab.run("import", "box", expect=None)

    *found, lost = totals(done)
    labels = scored(lab)
    assert done.returncode == (lost > 0) and (lost > 0 or sum(found) >= len(mails))
    assert labels.items() <= truth.items() and (lost > 0 or labels == truth)
    for mail in exported(lab):
        assert mail in mails or not any(f"Subject: {s}\n".encode() in mail for s in labels)

    lab.write("box", whole)
    assert sum(totals(lab.run("import", "box"))) == len(mails)
    assert scored(lab) == truth


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    pair = [tmp_path_factory.mktemp("tls") / name for name in ("cert.pem", "key.pem")]
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-nodes",
        "-subj",
        "/CN=x",
        "-addext",
    ]
    names = ["subjectAltName=IP:127.0.0.1", "-out", pair[0], "-keyout", pair[1]]
    subprocess.run(command + names, check=True, capture_output=True)
    return pair


def fetch(lab, keys, *args, **options):
    login = ["--password-env", "SECRET", "--tls-ca", keys[0]]
    return lab.run("import", *login, *args, env={"SECRET": "x"}, **options)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_what_a_server_withholds_is_named_and_asked_for_again(lab, keys, start, seed):
    chance = random.Random(seed)
    folders, truth = random_mailbox(chance)
    folders["Odeslane"] = folders.pop("Lähetetyt")
    boxes = {
        f'() "/" {name}': {3 * n + 1: mail for n, mail in enumerate(box)}
        for name, box in folders.items()
    }
    habit = ["", "ID", "AUTH=GSSAPI", "SASL-IR AUTH=GSSAPI"][seed % 4]
    server = start(FaultyImap(*keys, boxes, habit, limit=chance.choice([None, 3])))
    bad = chance.sample(folders["Inbox"] + folders["Junk"], 4)
    server.faults = dict(zip(bad, ["no", "nil", "silent", "drop"], strict=True))
    count = sum(map(len, folders.values()))

    done = fetch(lab, keys, server.url, expect=1)

    assert done.stderr.count(";UID=") == 4, done.stderr
    assert (sum(totals(done)), totals(done)[3]) == (count, 4)
    server.faults, server.sent = {}, []
    assert totals(fetch(lab, keys, server.url)) == [4, 0, count - 4, 0]
    assert sorted(server.sent) == sorted(bad) and scored(lab) == truth


def test_gmail_is_read_once_and_a_later_label_reaches_known_mail(lab, keys, start):
    a, b = make_mail("a"), make_mail("b")
    boxes = {'() "/" INBOX': {1: a}, '() "/" Work': {1: a}, '(\\All) "/" [Gmail]/Kaikki': {1: a}}
    gmail = start(FaultyImap(*keys, boxes | {'(\\Junk) "/" [Gmail]/X': {1: b}}, "X-GM-EXT-1"))
    trap = start(FaultyImap(*keys, {'() "/" INBOX': {1: make_mail("c")}}))
    trap_url = trap.url.replace("pat@", "trap@")

    fetch(lab, keys, gmail.url, trap_url)
    assert gmail.sent == [a, b] and labels_by_subject(lab) == {"a": "ham", "b": "spam", "c": ""}
    fetch(lab, keys, "--category", "spam", trap_url)
    assert labels_by_subject(lab)["c"] == "spam"


def test_each_mailbox_of_an_organisation_is_judged_by_itself(lab):
    old = {"Received": "from a ([198.51.100.1]) by b; 2 Mar 2020 10:00:00 +0000"}
    for name, mail in {
        "pat/cur/1.a": make_mail("inbox", headers={"X-Status": "Delivered"}),
        "pat/cur/2.a:2,Sa": make_mail("flagged"),
        "pat/dovecot-keywords": "0 $Junk\n",
        "pat/cur/3.a": make_mail("colleague", ip="10.0.0.5"),
        "pat/cur/4.a": make_mail("old", headers=old),
        "pat/.Junk/cur/1.a": make_mail("junk"),
        "pat/.Odeslané/cur/1.a": make_mail("sent", headers=SUBMITTED),
        "pat/.Orders.Bulk/cur/1.a": make_mail("order"),
        "pat/.Work/cur/1.a": make_mail("work"),
        "decoy/cur/1.a": make_mail("decoy"),
    }.items():
        lab.write(f"org/{name}", mail)
    lab.write("bait.mbox", make_mbox([make_mail("bait")]))
    command = ["import", "--since", "2026-01-01", "org", "bait.mbox"]

    dry = lab.run(*command, "--dry-run")
    assert labels_by_subject(lab) == {}
    done = lab.run(*command)

    assert dry.stdout.replace("would be ", "") == done.stdout and totals(done) == [7, 0, 3, 0]
    assert scored(lab) == {"inbox": "ham", "flagged": "spam", "junk": "spam"}
    assert "--folder 'decoy=CATEGORY'" in done.stderr
    again = lab.run(*command, "--folder", "work=ham", "--folder", "decoy=skip")
    assert again.stdout.splitlines()[1:] == ["  org/pat/Work: 1 duplicate"]
    assert scored(lab)["work"] == "ham"


@pytest.mark.parametrize("source", ["org", "org.tgz", "org.zip"])
def test_neither_a_users_name_nor_an_outer_folder_gives_a_label(lab, source):
    truth = {"bin": "ham", "bin/.Junk": "spam", "bulk": "", "bulk/.Junk": "spam"}
    truth |= {"sent/Maildir": "ham", "sent/Maildir/.Junk": "spam", "bin/.Junk.Rescued": ""}
    truth |= {"bin/.Junk.2024": "spam", "bin/.Archive.Skrot": "", "bin/.Archive.2024": "ham"}
    truth |= {"corpus/ham/a": "ham", "corpus/spam/b": "spam"}
    truth |= {"drafts": "", "kim/INBOX": "ham", "kim/Junk": "spam", "pat": ""}
    folders = ["kim/Trash", "pat/Trash", *truth, "bin/.Trash"]
    files = {f"{folder}/cur/1.a": make_mail(folder) for folder in folders}
    for name, mail in files.items():
        lab.write(f"org/{name}", mail)
    lab.write("org.tgz", PACKERS[0](files))
    lab.write("org.zip", zipped({"bin/": "", "bin/cur/": ""} | files))

    assert "bulk: 1 unlabelled" in lab.run("import", "--dry-run", "org/bulk").stdout
    lab.run("import", source)

    assert labels_by_subject(lab) == truth


@pytest.mark.parametrize("source", ["org", "org.tgz"])
def test_a_user_called_bin_loses_no_mbox_file(lab, source):
    truth = {"spool/ann": "", "spool/bin": "", "home/bin/Archive": "ham", "home/bin/Inbox": "ham"}
    truth |= {"home/bin/Junk": "spam", "home/kim/inbox": ""}
    trash = ["home/bin/Trash", "home/kim/bin", "home/kim/Trash.sbd/Inbox", "lone/Bin"]
    files = {name: make_mbox([make_mail(name)]) for name in sorted([*truth, *trash])}
    for name, mails in files.items():
        lab.write(f"org/{name}", mails)
    lab.write("org.tgz", PACKERS[0](files))

    assert "bin: 1 unlabelled" in lab.run("import", "--dry-run", "org/spool").stdout
    lab.run("import", source)

    assert labels_by_subject(lab) == truth


def test_a_maildir_that_may_be_a_users_is_stored_and_named(lab):
    files = {f"{folder}/cur/1.a": make_mail(folder) for folder in ("bin", "bin/.Junk", "bin/.Bin")}
    lab.write("nested.tar", tarred({"org.zip": zipped({"bin/": "", "bin/.Junk/": ""} | files)}))

    assert "--folder 'org/bin=CATEGORY'" in lab.run("import", "nested.tar").stderr
    assert labels_by_subject(lab) == {"bin": "", "bin/.Junk": "spam"}


def test_delivered_mail_needs_no_hops_and_a_draft_is_skipped(lab):
    delivered = {"Delivery-Date": "Sat Sep  7 05:10:37 2002"}
    lab.write("box/cur/1.a:2,S", make_mail("list", ip=None, headers=delivered))
    lab.write("box/cur/2.a:2,S", make_mail("bare", ip=None))
    lab.write("box/cur/3.a:2,DS", make_mail("draft", ip=None))
    corpus = lab.run("import", "--dry-run", "box").stdout
    assert "2 would be stored" in corpus and "1 skipped (1 unsent)" in corpus

    lab.write("box/cur/4.a:2,S", make_mail("inbound"))
    lab.write("box/cur/5.a:2,S", make_mail("colleague", ip="10.0.0.5", headers=delivered))
    assert "3 skipped (1 unsent, 2 not inbound)" in lab.run("import", "box").stdout
    assert set(labels_by_subject(lab)) == {"list", "inbound"}
    assert totals(lab.run("import", "--internal", "box")) == [3, 2, 0, 0]


@pytest.mark.parametrize("pack", [PACKERS[0], zipped], ids=["tar", "zip"])
def test_protons_labels_are_read_in_an_archive(lab, pack):
    ids = {"inbox": "0", "junk": "4", "sent": "7"}
    files = {f"{name}.eml": make_mail(name) for name in ids}
    for name, number in ids.items():
        files[f"{name}.metadata.json"] = b'{"Payload": {"LabelIDs": ["5", "%b"]}}' % number.encode()
    lab.write("export", pack({f"mail_20260302_100000/{k}": v for k, v in files.items()}))

    assert totals(lab.run("import", "export")) == [2, 0, 1, 0]
    assert scored(lab) == {"inbox": "ham", "junk": "spam"}


def test_a_tar_whose_first_header_is_damaged_is_lost(lab):
    lab.write("a.tar", b"b" + tarred({"a.eml": make_mail()})[1:])
    assert totals(lab.run("import", "a.tar", expect=1)) == [0, 0, 0, 1]


def test_an_endless_line_of_items_is_refused(lab):
    lab.write("items", "a.example " * 110_000)
    done = lab.run("import", "--items", "--category", "spam", "items", expect=2)
    assert "a line past the limit of 1 MB" in done.stderr


def test_a_move_is_the_owners_decision_and_two_owners_contest(lab):
    def contested():
        return len(lab.json_lines("list", "--mails", "--category", "contested", "--format", "json"))

    mail = make_mail("m")
    lab.write("org/kim/Junk", "")
    lab.write("org/kim/Inbox", make_mbox([b"Delivered-To: kim@corp.example\n" + mail]))
    for step, (folder, other) in enumerate(
        [("Junk", "Inbox"), ("Inbox", "Junk"), ("Junk", "Inbox")]
    ):
        lab.write(f"org/pat/{folder}", make_mbox([b"X-Mozilla-Status: 000%d\n" % step + mail]))
        lab.write(f"org/pat/{other}", "")
        lab.run("import", "org")
        assert contested() == [2, 0, 1][step]

    explained = lab.run("explain", 2).stdout
    for words in ("spam, from a person", "moved from pat/Junk to pat/Inbox", "org/kim/Inbox"):
        assert words in explained
    lab.run("verify")


def test_a_corpus_without_hops_is_taken_whole_and_odd_files_give_their_mail(lab):
    lab.write("in/1.txt", "Subject: offer\nbuy now\nfrom : bob\nbye\n")
    lab.write("in/2.txt", b"Saved message\n\n" + (titled := make_mail(ip=None)))
    lab.write("in/3", b"".join(b"From \n" + m for m in [make_mail(ip=None) for _ in range(3)]))
    lab.write("in/m.1", b"2 M1e C5f3a1b2c\n\1\2N          000000000000010a\n" + make_mail())
    content = b"Content-Type: text/html; name=a.html\nX-Apple-Content-Length: 9\n"
    parts = {"Content-Type": "multipart/mixed; boundary=b"}
    body = f"--b\n\nSee.\n--b\n{content.decode()}Content-Transfer-Encoding: base64\n\n\n--b--\n"
    partial = make_mail(body=body, ip=None, headers=parts)
    lab.write("in/Data/Messages/7.partial.emlx", b"%d\n%s" % (len(partial), partial))
    lab.write("in/Data/Attachments/7/2/a.html", "http://attached.example/")

    done = lab.run("import", "in", expect=1)

    assert totals(done) == [6, 0, 0, 1] and "doveadm backup" in done.stderr
    assert {titled, b"Subject: offer\n\nbuy now\nfrom : bob\nbye\n"} <= set(exported(lab))
    assert lab.json_lines("extract", "in/Data")[0]["domains"] == ["attached.example"]


def test_pruned_mail_is_restored(lab):
    lab.write("a.eml", mail := make_mail())
    lab.run("import", "a.eml")
    lab.run("prune", "--before", "2026-04-01")
    assert "whole again: 1" in lab.run("import", "a.eml").stderr
    assert exported(lab) == [mail]


def test_a_killed_conversion_leaves_nothing(lab):
    script = '#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\necho > "$2/1.eml"; exec sleep 60'
    (readpst := lab.write("bin/readpst", script)).chmod(0o755)
    (temporary := lab.scratch / "tmp").mkdir()
    lab.env = {"PATH": f"{readpst.parent}:{os.environ['PATH']}", "TMPDIR": str(temporary)}
    process = lab.spawn("import", lab.write("mail.pst", "!BDN"))
    process.wait_for(lambda: list(temporary.rglob("1.eml")))
    process.kill()
    wait_until(lambda: not list(temporary.iterdir()))


def test_links_behind_wrappers_and_in_outlooks_bodies(lab):
    names = ["wrappers.eml", "tnef-body.eml", "rtf-html-body.eml", "zip-inside.msg"]
    wrappers, tnef, rtf, _ = lab.json_lines("extract", *(FILES / name for name in names))
    targets = [url for url in wrappers["urls"] if re.match(r"\w+://target-\w+\.example/", url)]
    assert len(targets) == 17 and all(len(url.split("/", 3)[3]) < 10 for url in targets)
    assert tnef["domains"] == ["tnef-link.example"]
    assert sorted(rtf["domains"]) == ["rtf-image.example", "rtf-link.example"]
