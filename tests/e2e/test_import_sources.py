"""import from where people keep mail: archives, mail programs, and folders that are labels.

The files in files/ are invented, and what they should give is model-labelled.
"""

import bz2
import gzip
import io
import lzma
import os
import random
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from harness import PROGRAM, make_mail, make_mbox
from harness.imported import labels_by_subject
from harness.rig import exported

FILES = Path(__file__).parent / "files"


def mbox(*subjects, **headers):
    return make_mbox(make_mail(subject, headers=headers) for subject in subjects)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def noisy_mails(count):
    """They do not compress, so that a cut falls among them."""
    noise = random.Random(1)
    return [make_mail(str(n), noise.randbytes(20_000).hex() + "\n") for n in range(count)]


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("mbox-no-empty-line.mbox", "mbox-no-empty-line: 3 stored, 0 duplicates, 0 skipped"),
        ("deleted-thunderbird.mbox", "1 stored, 0 duplicates, 1 skipped (1 deleted)"),
        ("deleted-maildir", "1 stored, 0 duplicates, 1 skipped (1 deleted)"),
        ("format-apple.emlx", "format-apple: 1 stored"),
        ("format-dovecot", "3 stored, 0 duplicates, 0 skipped"),
        ("format-takeout.zip", "format-takeout: 3 stored"),
        ("format-outlook-preamble.eml", "1 stored"),
    ],
)
def test_each_format_gives_its_mails_and_no_framing(lab, name, summary):
    assert summary in lab.run("import", FILES / name).stdout
    for mail in exported(lab):
        assert mail.startswith((b"Received: ", b"X-Mozilla-")) and b"plist" not in mail


@pytest.mark.parametrize(
    "pack",
    [
        "tar cf ../box Maildir",
        "tar czf ../box .",
        "tar cjf ../box Maildir",
        "tar cJf ../box Maildir",
        "tar c --zstd -f ../box Maildir",
        "7z a -tzip ../box. Maildir",
        "7z a -t7z ../box. Maildir",
        "tar czf in.tgz Maildir && 7z a -tzip ../box. in.tgz",
    ],
)
def test_an_archive_gives_what_its_folder_would(lab, pack):
    mails = [make_mail(subject) for subject in "abcde"]
    names = ["cur/1.a:2,S", ".Junk/new/2.b", ".Sent/cur/3.c:2,S", "cur/4.d:2,ST", "tmp/5.e"]
    for name, mail in zip(names, mails, strict=True):
        lab.write(f"in/Maildir/{name}", mail)
    lab.write("in/Maildir/dovecot-uidlist", "3 V1 N2\n")
    subprocess.run(pack, shell=True, cwd=lab.scratch / "in", check=True, capture_output=True)

    done = lab.run("import", "box")

    assert "2 stored, 0 duplicates, 2 skipped (1 deleted, 1 by their folder)" in done.stdout
    assert labels_by_subject(lab) == {"a": "ham", "b": "spam"}
    assert exported(lab) == sorted(mails[:2])


def test_an_archive_can_come_through_a_pipe(lab):
    box = lab.write("box", zipped({"a.eml.gz": gzip.compress(make_mail("a")), "b": mbox("b", "c")}))
    with subprocess.Popen(["cat", box], stdout=subprocess.PIPE) as pipe:
        assert "stdin: 3 stored" in lab.run("import", "-", stdin=pipe.stdout).stdout


def tarred(mails):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for number, mail in enumerate(mails):
            (member := tarfile.TarInfo(f"{number}.eml")).size = len(mail)
            archive.addfile(member, io.BytesIO(mail))
    return buffer.getvalue()


CUT = {
    "tar": tarred,
    "tar.gz": lambda mails: gzip.compress(tarred(mails)),
    "tar.xz": lambda mails: lzma.compress(tarred(mails), preset=0),
    "mbox.bz2": lambda mails: bz2.compress(make_mbox(mails), 1),
    "zip": lambda mails: zipped({f"{n}.eml": mail for n, mail in enumerate(mails)}),
    "mbox.zip": lambda mails: zipped({"all.mbox": make_mbox(mails)}),
}


@pytest.mark.parametrize("kind", CUT)
def test_an_archive_that_is_cut_short_is_named_and_its_whole_mails_are_kept(lab, kind):
    mails = noisy_mails(20)
    whole = CUT[kind](mails)

    done = lab.run("import", lab.write("cut", whole[: len(whole) * 73 // 100]), expect=1)

    assert "cut short" in done.stderr and "unreadable" in done.stdout
    kept = exported(lab)
    assert 7 <= len(kept) < 15 and kept == sorted(mails[: len(kept)])


def test_a_damaged_member_is_named_and_not_stored(lab):
    mails = {"a.eml": make_mail("a", "Right.\n"), "b.eml": make_mail("b")}
    box = lab.write("box", zipped(mails, zipfile.ZIP_STORED).replace(b"Right", b"Wrong"))
    assert "box/a.eml" in lab.run("import", box, expect=1).stderr
    assert set(labels_by_subject(lab)) == {"b"}


@pytest.mark.parametrize("how", ["-tzip", "-tzip -mem=AES256", "-t7z", "-t7z -mhe"])
def test_an_encrypted_archive_is_named(lab, how):
    lab.write("a.eml", make_mail())
    command = ["7z", "a", "-psecret", *how.split(), "box.", "a.eml"]
    subprocess.run(command, cwd=lab.scratch, check=True, capture_output=True)
    assert "it is encrypted" in lab.run("import", "box", expect=1).stderr


def test_a_7z_archive_inside_another_is_named(lab):
    lab.write("a.eml", make_mail())
    subprocess.run(["7z", "a", "a.7z", "a.eml"], cwd=lab.scratch, check=True, capture_output=True)
    lab.write("box", zipped({"a.7z": (lab.scratch / "a.7z").read_bytes()}))
    assert "a file of its own" in lab.run("import", "box", expect=1).stderr


def test_archives_are_read_to_a_depth_of_three(lab):
    box = b""
    for depth in (4, 3, 2, 1):
        box = zipped({"mail.eml": make_mail(str(depth))} | ({"inner.zip": box} if box else {}))
    assert "the limit of 3" in lab.run("import", lab.write("box", box), expect=1).stderr
    assert set(labels_by_subject(lab)) == {"1", "2", "3"}


def test_an_archive_that_expands_too_far_is_refused_at_once(lab):
    (huge := tarfile.TarInfo("huge")).size = 1 << 40
    first = tarred([make_mail("a")]).rstrip(b"\0")
    box = first + bytes(-len(first) % 512) + huge.tobuf(tarfile.GNU_FORMAT) + bytes(1 << 20)
    done = lab.run("import", lab.write("box", gzip.compress(box)), expect=1)
    assert "box/huge: it expands past the size limit" in done.stderr
    assert set(labels_by_subject(lab)) == {"a"}


def test_an_mbox_that_shrinks_while_it_is_read_gives_no_half_mail(lab):
    """Its reader is held up by a full pipe until the file has been cut."""
    links = [f"http://site.example/{'x' * 2000}", "http://last.example/"]
    box = lab.write("box", make_mbox(make_mail(links=links) for _ in range(3000)))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([PROGRAM, "extract", box], **pipes) as reader:
        lines = [reader.stdout.readline()]
        os.truncate(box, box.stat().st_size - 1000)
        lines += reader.stdout
        assert b"it changed while it was read" in reader.stderr.read()
    assert len(lines) == 2999 and all(b"last.example" in line for line in lines)


@pytest.mark.parametrize(
    ("names", "label"),
    [
        ("Junk|SPAM.mbox|Junk E-mail|INBOX.Spam|[Gmail].Spam|[Gmail].sbd/Spam", "spam"),
        ("Junk-1|Spam 2024|spam_2|Phishing|Спам|Junk.sbd/2024", "spam"),
        ("Inbox|Archive|Archives.sbd/2024|Spam.sbd/Not spam|not.spam|Posteingang", "ham"),
        ("Report Spam|Spambox|spam-traps|probably-spam|phishing-samples|Anti-spam", ""),
        ("Orders.sbd/Bulk|Projects.sbd/Virus|Archive.sbd/Old junk|Work|Prügikast|mail.bin", ""),
        (
            "Sent|Sent Items|INBOX.Drafts|[Gmail].Bin|Trash-1|Trash.sbd/Junk|Gelöschte Elemente",
            None,
        ),
    ],
    ids=["junk", "kinds of junk", "kept", "doubtful", "unknown", "skipped"],
)
def test_a_folders_name_gives_its_label(lab, names, label):
    lab.write("in/Bulk", mbox("bulk"))
    for number, name in enumerate(names.split("|")):
        lab.write(f"in/{name}", mbox(str(number)))

    lab.run("import", "in")

    labelled = {str(number): label for number in range(names.count("|") + 1) if label is not None}
    assert labels_by_subject(lab) == {"bulk": "spam"} | labelled


def test_a_corpus_gets_a_line_for_each_folder_and_none_for_a_file(lab):
    for name in ("easy_ham/001.ab", "easy_ham/002.cd", "spam_2/003.ef"):
        lab.write(f"spam/{name}", mbox(name))
    summary = lab.run("import", "spam").stdout
    assert summary.splitlines()[1:] == ["  easy_ham: 2 ham", "  spam_2: 1 spam"]


def test_takeout_is_labelled_by_gmails_labels(lab):
    labels = {"a": "Inbox,Opened", "b": "Spam,Category Promotions", "c": "Sent", "d": "Trash,Spam"}
    labels |= {"e": "Archived,Important", "f": "=?UTF-8?Q?Entw=C3=BCrfe?="}
    everything = b"".join(mbox(key, **{"X-Gmail-Labels": value}) for key, value in labels.items())
    members = {"Takeout/Mail/All mail Including Spam and Trash.mbox": everything}
    members["Takeout/archive_browser.html"] = "<html>"

    assert lab.run("import", lab.write("takeout.zip", zipped(members))).stderr == ""

    assert labels_by_subject(lab) == {"a": "ham", "b": "spam", "e": "ham"}


def test_a_word_within_a_quoted_gmail_label_is_no_label(lab):
    labels = {"a": 'Inbox,"Read, Sent, Filed"', "b": '"Eggs, Spam, Ham",Inbox', "c": '"A, B",Spam'}
    mails = b"".join(mbox(key, **{"X-Gmail-Labels": value}) for key, value in labels.items())

    lab.run("import", lab.write("All mail.mbox", mails))

    assert labels_by_subject(lab) == {"a": "ham", "b": "", "c": "spam"}


def test_a_thunderbird_profile_is_read_without_its_other_files(lab):
    for name, content in {
        "prefs.js": "// settings",
        "logins.json": "{}",
        "ImapMail/imap.delta.chat/INBOX": mbox("a") + mbox("b", **{"X-Mozilla-Status": "0009"}),
        "ImapMail/imap.delta.chat/INBOX.msf": "// index",
        "ImapMail/imap.delta.chat/Junk": "",
        "Mail/Local Folders/Archives.sbd/2024": mbox("c", "d"),
        "Mail/Local Folders/Unsent Messages": mbox("e"),
    }.items():
        lab.write(f"x1.default/{name}", content)

    assert lab.run("import", "--folder", "Archives/*=ham", "x1.default").stderr == ""

    assert labels_by_subject(lab) == dict.fromkeys("acd", "ham")


def test_apple_mails_folders_and_flags(lab):
    store = "0F8A1C52-7B3D-4E6F-9A10-2B3C4D5E6F70/Data/1/Messages"
    for subject, folder, flags in [("a", "INBOX", 1), ("b", "Junk", 0), ("c", "INBOX", 3)]:
        mail = make_mail(subject)
        properties = (
            f'<?xml version="1.0"?><plist><key>flags</key><integer>{flags}</integer></plist>'
        )
        content = b"%-10d\n" % len(mail) + mail + properties.encode()
        lab.write(f"V10/{folder}.mbox/{store}/{ord(subject)}.emlx", content)

    lab.write(f"V10/INBOX.mbox/{store}/../Attachments/97/2/forwarded.eml", make_mail("attached"))

    summary = lab.run("import", "V10").stdout

    assert labels_by_subject(lab) == {"a": "ham", "b": "spam"} and "  Junk: 1 spam" in summary


def test_an_emlx_file_survives_a_change_of_its_line_ends(lab):
    original = (FILES / "format-apple.emlx").read_bytes()
    lab.run("import", lab.write("crlf.emlx", original.replace(b"\n", b"\r\n")))
    mail = original.partition(b"\n")[2].partition(b"<?xml")[0]
    assert exported(lab) == [mail.replace(b"\n", b"\r\n")]
    assert "cut short" in lab.run("import", lab.write("cut.emlx", original[:200]), expect=1).stderr


@pytest.fixture
def maildir(lab):
    for name, subject in {"cur/1.a": "a", ".Junk/cur/2.b": "b", ".Sent/cur/3.c": "c"}.items():
        lab.write(f"Maildir/{name}", make_mail(subject))
    return lab.scratch / "Maildir"


def test_junk_is_never_ham_and_a_named_folder_is_taken(lab, maildir):
    assert "junk is never" in lab.run("import", "--category", "ham", maildir).stdout
    lab.run("import", "--category", "ham", maildir / ".Junk", expect=1)
    lab.run("import", maildir / ".Junk/cur")
    lab.run("import", "--category", "ham", maildir / ".Sent")
    assert labels_by_subject(lab) == {"a": "ham", "b": "spam", "c": "ham"}


def test_a_source_without_junk_gets_no_label(lab):
    assert "without a label" in lab.run("import", lab.write("Inbox", mbox("a", "b"))).stderr
    assert labels_by_subject(lab) == {"a": "", "b": ""}


def test_opposite_labels_are_not_scored_until_a_person_decides(lab, maildir, fake_filter):
    lab.configure([fake_filter().product()])
    lab.run("import", maildir)
    copy = lab.write("copy.eml", (maildir / ".Junk/cur/2.b").read_bytes())
    assert "both spam and legitimate" in lab.run("import", "--category", "ham", copy).stderr
    lab.run("run")

    def scored():
        categories = lab.report("full")["fake"]["categories"]
        return categories["ham"]["total"], categories["spam"]["total"]

    assert scored() == (1, 0)
    assert "earlier filter" in lab.run("report", "full").stdout
    lab.run("label", 1, "spam")
    assert scored() == (1, 1)


def write_msg(path, header, text):
    """An Outlook file with the transport header and a text, as streams of MS-OXMSG."""
    script = """use OLE::Storage_Lite; use Encode;
        sub name { OLE::Storage_Lite::Asc2Ucs(shift) }
        sub stream { OLE::Storage_Lite::PPS::File->new(name("__substg1.0_$_[0]001F"),
                                                       encode("UTF-16LE", $_[1])) }
        OLE::Storage_Lite::PPS::Root->new(undef, undef,
            [stream("007D", $ARGV[1]), stream("1000", $ARGV[2])])->save($ARGV[0]);"""
    subprocess.run(["perl", "-e", script, path, header, text], check=True)


def test_an_outlook_msg_is_rebuilt_with_its_sender_and_links(lab):
    header = make_mail("a", "", ip="203.0.113.9").decode().replace("\n", "\r\n")
    write_msg(lab.scratch / "a.msg", header, "See https://offer.example/")
    lab.write("box.zip", zipped({"a.msg": (lab.scratch / "a.msg").read_bytes()}))

    (line,) = lab.json_lines("extract", "a.msg")
    done = lab.run("import", "--feed", "f", "a.msg", "box.zip")

    assert (line["ip"], line["domains"]) == ("203.0.113.9", ["offer.example"])
    assert "1 stored, 1 duplicate" in done.stdout and "rebuilt" in done.stderr
    assert lab.trials("--mails")[0]["rebuilt"]


def test_a_pst_gives_its_folders_and_no_hidden_item(lab):
    """Nothing but Outlook writes such a file, so a script leaves what readpst would."""
    multipart = {"Content-Type": 'multipart/mixed; boundary="--boundary-LibPST-iamunique-PID"'}
    for subject, folder in {"a": "Inbox", "b": "Junk Email", "c": "Deleted Items"}.items():
        lab.write(f"tree/pat/{folder}/1.eml", make_mail(subject, headers=multipart))
    lab.write("tree/pat/5.eml", "From: <MAILER-DAEMON>\nSubject: \nMIME-Version: 1.0\n\n")
    script = f"""#!/bin/sh
        while [ "$1" != -o ]; do shift; done
        cp -r {lab.scratch}/tree/. "$2" && sed -i s/PID/$$/ "$2"/*/*/*.eml"""
    (readpst := lab.write("bin/readpst", script)).chmod(0o755)
    (temporary := lab.scratch / "tmp").mkdir()
    lab.env = {"PATH": f"{readpst.parent}:{os.environ['PATH']}", "TMPDIR": str(temporary)}

    lab.run("import", lab.write("mail.pst", "!BDN"))

    assert labels_by_subject(lab) == {"a": "ham", "b": "spam"}
    assert "0 stored, 2 duplicates" in lab.run("import", "mail.pst").stdout
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    ("name", "magic", "package"),
    [("a.pst", b"!BDN", "pst-utils"), ("a.msg", b"\xd0\xcf\x11\xe0", "libemail-outlook-message")],
)
def test_a_bad_outlook_file_or_a_missing_program_is_named(lab, name, magic, package):
    lab.write(name, magic + bytes(2000))
    assert "cannot read it" in lab.run("import", name, expect=1).stderr
    assert package in lab.run("import", name, env={"PATH": "/nowhere"}, expect=1).stderr


@pytest.mark.parametrize("command", ["import box", "extract box", "list"])
def test_a_closed_pipe_ends_a_command_quietly(lab, command):
    lab.run("import", "--category=ham", lab.write("box", mbox("a")))
    reader, writer = os.pipe()
    os.close(reader)
    argv = [PROGRAM, "-C", lab.path, *command.split()]
    done = subprocess.run(argv, stdout=writer, stderr=subprocess.PIPE, cwd=lab.scratch)
    os.close(writer)
    assert done.returncode != 0 and done.stderr == b""
