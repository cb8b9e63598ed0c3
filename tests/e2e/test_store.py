"""verify, backup and prune, and stores that cannot be used."""

import random
import resource
import shutil
import stat
from contextlib import ExitStack

import lmdb
import pytest

from harness import Lab, free_port, make_mail, send_mail, wait_until
from harness.rig import Rig, exported, is_settled, numbered_mail, outcomes_by_mail, scores

COMMANDS = [("verify",), ("run",), ("report", "full"), ("prune", "--older-than", "1d")]
FUTURE = ("--before", "2100-01-01")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A lab of 12 mails after a run; mail 1 has been relabelled."""
    with ExitStack() as stack, Lab(tmp_path_factory.mktemp("finished") / "lab") as lab:
        Rig(stack.enter_context, lab.backend_port).equip(lab)
        lab.import_mails(map(numbered_mail, range(6)), "ham")
        lab.import_mails(map(numbered_mail, range(6, 12)), "spam")
        lab.run("run")
        lab.run("label", 1, "spam", "--reason", "a test")
    return lab


@pytest.fixture
def used(lab, finished):
    shutil.copytree(finished.path, lab.path, dirs_exist_ok=True)
    return lab


@pytest.fixture
def rig(start, lab):
    rig = Rig(start, lab.backend_port)
    rig.equip(lab)
    return rig


def data_file(lab):
    return lab.path / "store/data.mdb"


def tamper(lab, table, change):
    """Applies change(cursor) to the first record of a table."""
    with lmdb.open(str(lab.path / "store"), max_dbs=64) as env, env.begin(write=True) as txn:
        cursor = txn.cursor(env.open_db(table.encode(), txn=txn, create=False))
        cursor.first()
        change(cursor)


def delete(cursor):
    assert cursor.delete()


def flip_last_byte(cursor):
    cursor.put(cursor.key(), cursor.value()[:-1] + bytes([cursor.value()[-1] ^ 1]))


def set_byte(offset, byte):
    return lambda c: c.put(c.key(), c.value()[:offset] + bytes([byte]) + c.value()[offset + 1 :])


def test_verify_counts_a_sound_store(used):
    assert "12 mails, 12 full trials, 24 partial trials" in used.run("verify").stdout


@pytest.mark.parametrize(
    ("table", "change", "fault"),
    [
        ("bodies", flip_last_byte, "mail 1 "),
        ("bodies", delete, "bytes of mail 1"),
        ("mails", set_byte(5, 0), "do not match its digest"),
        ("mails", delete, "record of mail 1"),
        ("labels", delete, "same number of mails"),
        ("labels", set_byte(24, 9), "no known feed"),
        ("labels", set_byte(26, 1), "not the last in its history"),
        ("digests", flip_last_byte, "index of digests"),
        ("entries", delete, "not in its run"),
        ("full_events", delete, "events have a gap"),
        ("full_results", set_byte(43, 0), "either settled or due"),
        ("full_due", lambda c: c.put(b"\0\0\0\1\0\1\3" + bytes(11) + b"\1", b""), "due work"),
        ("partial_evidence", delete, "lookups of mail"),
    ],
)
def test_verify_names_the_damage(used, table, change, fault):
    tamper(used, table, change)
    assert fault in used.run("verify", expect=1).stderr


def test_verify_survives_any_page_of_noise(used):
    sound, chance = data_file(used).read_bytes(), random.Random(1)
    statuses = set()
    for page in chance.sample(range(len(sound) // 4096), 15):
        at = page * 4096
        data_file(used).write_bytes(sound[:at] + chance.randbytes(4096) + sound[at + 4096 :])
        statuses.add(used.run("verify", expect=None).returncode)
    assert statuses == {0, 1}  # noise in a free page does no harm


def assert_refused_untouched(lab, cause):
    before = data_file(lab).read_bytes()
    for command in COMMANDS:
        assert cause in lab.run(*command, expect=1).stderr
    assert data_file(lab).read_bytes() == before


def test_a_store_of_a_newer_release_is_refused(used):
    tamper(used, "meta", lambda cursor: cursor.put(b"format", b"\x63"))
    assert_refused_untouched(used, "newer release")


@pytest.mark.parametrize("size", [0, 100, 4096, 8192, 5 * 4096 + 7])
def test_a_truncated_store_is_refused(used, size):
    data_file(used).write_bytes(data_file(used).read_bytes()[:size])
    assert_refused_untouched(used, "truncated")


def test_a_lost_data_file_is_not_replaced_by_an_empty_one(used):
    data_file(used).unlink()
    assert "data.mdb is missing" in used.run("verify", expect=1).stderr
    assert not data_file(used).exists()


def test_a_file_of_noise_is_refused(used):
    data_file(used).write_bytes(random.Random(1).randbytes(50000))
    assert_refused_untouched(used, "not a spamlab store")


def test_the_database_of_another_program_is_refused(used):
    shutil.rmtree(used.path / "store")
    with lmdb.open(str(used.path / "store")) as env, env.begin(write=True) as txn:
        txn.put(b"colour", b"green")
    assert_refused_untouched(used, "not a spamlab store")


def test_a_store_and_its_backup_are_private(used):
    used.run("backup", used.scratch / "copy")
    for top in (used.path / "store", used.scratch / "copy"):
        assert all(stat.S_IMODE(p.stat().st_mode) & 0o077 == 0 for p in [top, *top.rglob("*")])


def test_a_backup_of_a_running_lab_is_a_whole_lab(lab, rig):
    serve = lab.spawn("serve", ports=[rig.feed_port])
    for n in range(10):
        assert send_mail(rig.feed_port, numbered_mail(n))[0] == 250
    wait_until(lambda: is_settled(lab, 10))
    copy = lab.scratch / "deep/new folder"
    lab.run("backup", copy)
    serve.stop()
    assert (copy / "store/data.mdb").stat().st_size < data_file(lab).stat().st_size
    expected = exported(lab), scores(lab)
    lab.path = copy
    lab.run("verify")
    assert (exported(lab), scores(lab)) == expected


def test_backup_overwrites_nothing(used):
    kept = used.write("taken/precious", "text")
    for target in (kept, kept.parent, used.path):
        assert "there already" in used.run("backup", target, expect=2).stderr
    assert list(kept.parent.iterdir()) == [kept]


def test_a_backup_that_fails_leaves_nothing(used):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40000, 40000))

    failure = used.run("backup", used.scratch / "in/copy", expect=1, preexec_fn=small_disk)
    assert "File too large" in failure.stderr
    assert list((used.scratch / "in").iterdir()) == []


def test_prune_keeps_scores_and_evidence(used):
    before = scores(used), outcomes_by_mail(used)
    assert "Would prune 12 mails" in used.run("prune", *FUTURE, "--dry-run").stdout
    assert "Pruned 0 mails" in used.run("prune", "--before", "2001-01-01").stdout
    assert "Pruned 12 mails" in used.run("prune", *FUTURE).stdout
    assert "Pruned 0 mails" in used.run("prune", *FUTURE).stdout
    for command in ("verify", "rescore", "run"):
        used.run(command)
    assert (scores(used), outcomes_by_mail(used)) == before
    assert "X-Spam: Yes" in used.run("explain", 2).stdout


@pytest.mark.parametrize("args", [(), ("--before", "soon"), (*FUTURE, "--older-than", "1d")])
def test_prune_needs_one_clear_limit(used, args):
    used.run("prune", *args, expect=2)
    assert len(exported(used)) == 12


def test_pruned_room_is_given_back_by_backup(lab):
    chance = random.Random(1)
    mails = [make_mail(body=chance.randbytes(size).hex()) for size in [100_000, 20_000] * 10]
    lab.import_mails(mails)
    lab.run("prune", *FUTURE)
    lab.run("backup", lab.scratch / "copy")
    assert (lab.scratch / "copy/store/data.mdb").stat().st_size < 150_000
    assert data_file(lab).stat().st_size > 1_200_000


def test_prune_spares_bytes_that_another_mail_shares(lab, rig):
    mail = numbered_mail(1)
    lab.import_mails([mail], feed="one")
    lab.import_mails([mail], feed="two")
    lab.run("run")
    lab.run("dispute", "open", 2, "--product", "filter", "--reason", "not spam")
    assert "Pruned 1 mail " in lab.run("prune", *FUTURE).stdout
    lab.run("verify")
    assert exported(lab) == [mail]


def test_prune_spares_closed_periods_and_open_disputes(lab, rig):
    lab.conf.write_text(
        lab.conf.read_text() + 'periods = ( { name = "q1"; from = "2026-02-01"; } );\n'
    )
    days = (b"Sat, 10 Jan", b"Sun, 11 Jan", b"Thu, 05 Feb", b"Fri, 29 May")
    mails = [numbered_mail(2).replace(b"Mon, 02 Mar", day) for day in days]
    lab.import_mails(mails, "spam")
    lab.run("run")
    lab.clock.set("2026-06-01")
    lab.run("period", "close", "q1")
    lab.run("dispute", "open", 2, "--product", "filter", "--reason", "not spam")
    result = lab.run("prune", "--older-than", "30d").stdout
    assert "Pruned 1 mail " in result
    assert "Spared 1 in a closed period" in result and "Spared 1 in an open dispute" in result
    assert exported(lab) == sorted(mails[1:])
    lab.run("period", "verify", "q1")


def test_prune_spares_mail_that_is_still_on_trial(lab):
    away = {"name": "away", "type": "smtp", "server": f"127.0.0.1:{free_port()}"}
    lab.configure([away], retry_delay="1h")
    lab.import_mails([numbered_mail(1)])
    run = lab.spawn("run")
    run.wait_for(lambda: lab.run("list", expect=None).stdout.count("pending"))
    assert "Spared 1 with a trial" in lab.run("prune", *FUTURE).stdout
    assert exported(lab) == [numbered_mail(1)]
