"""import from a real Dovecot."""

import contextlib
import imaplib
import os
import pty
import shutil
import socket
import ssl
import threading

import pytest

from harness import Sink, free_port, make_mail
from harness.imported import labels_by_subject
from labkit.dovecot import Dovecot


class Account:
    def __init__(self, lab, server):
        self.lab, self.server = lab, server
        self.url = f"imaps://{server.USER}@127.0.0.1:{server.tls_port}"

    def connect(self):
        trust = ssl.create_default_context(cafile=self.server.certificate)
        client = imaplib.IMAP4_SSL("127.0.0.1", self.server.tls_port, ssl_context=trust)
        client.login(self.server.USER, self.server.PASSWORD)
        return client

    def fill(self, folders, flags=None, body="Text.\n"):
        with self.connect() as client:
            for folder, subjects in folders.items():
                client.create(f'"{folder}"')
                for subject in subjects:
                    client.append(f'"{folder}"', flags, None, make_mail(subject, body))

    def files(self):
        """A Maildir keeps flags in the names of its files."""
        return sorted(path for path in self.server.maildir.rglob("*,S=*"))

    def fetch(self, *args, url=None, password=Dovecot.PASSWORD, **options):
        login = ["--password-env", "SECRET", "--tls-ca", self.server.certificate]
        environment = {"SECRET": password}
        return self.lab.run("import", *login, *args, url or self.url, env=environment, **options)


@pytest.fixture(scope="module")
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture
def account(lab, dovecot):
    shutil.rmtree(dovecot.maildir, ignore_errors=True)
    return Account(lab, dovecot)


def test_folders_are_labels_and_nothing_changes_on_the_server(lab, account):
    account.fill({"INBOX": ["a"], "Work.2025": ["b"], "Rubbish": ["c"], "Sent": ["d"]})
    account.fill({"Entw&APw-rfe": ["e"], "Courrier ind&AOk-sirable": ["f"], "Trash": ["g"]})
    account.fill({"INBOX": ["h"]}, flags=r"(\Deleted)")
    before = account.files()

    summary = account.fetch("--folder", "*=ham").stdout

    assert labels_by_subject(lab) == {"a": "ham", "b": "ham", "c": "spam", "f": "spam"}
    assert summary.startswith("pat@corp.example: 4 stored")
    for line in ("INBOX: 1 ham, 1 skipped (1 deleted)", "Work/2025: 1 ham", "Entwürfe: 1 skipped"):
        assert line in summary
    assert len(before) == 8 and account.files() == before
    assert Dovecot.PASSWORD.encode() not in (lab.path / "store/data.mdb").read_bytes()


def test_a_second_import_fetches_only_what_is_new(account):
    account.fill({"INBOX": ["a", "b"], "Rubbish": ["c"]})
    account.fetch()
    assert "0 stored, 0 duplicates" in account.fetch().stdout
    account.fill({"INBOX": ["d"]})
    assert "1 stored, 0 duplicates" in account.fetch().stdout


def test_a_named_folder_is_taken_alone_by_starttls(lab, account):
    account.fill({"INBOX": ["a"], "Sent Items": ["b"], "Rubbish": ["c"]})
    url = f"imap://{Dovecot.USER}@127.0.0.1:{account.server.port}"

    account.fetch("--category", "ham", url=f"{url}/Sent%20Items")
    account.fetch(url=f"{url}/rubbish")

    assert labels_by_subject(lab) == {"b": "ham", "c": "spam"}
    assert "INBOX" in account.fetch(url=f"{url}/Gone", expect=1).stderr


def test_ham_leaves_the_junk_for_a_later_import(lab, account):
    account.fill({"INBOX": ["a"], "Rubbish": ["b"]})
    assert "junk is never" in account.fetch("--category", "ham").stdout
    account.fetch()
    assert labels_by_subject(lab) == {"a": "ham", "b": "spam"}


def test_a_new_uidvalidity_loses_nothing(lab, account):
    account.fill({"Work": ["a", "b"]})
    account.fetch("--category", "ham")
    with account.connect() as client:
        client.delete("Work")
    account.fill({"Work": ["c"]})

    assert "UIDVALIDITY" in account.fetch("--category", "ham").stderr
    assert set(labels_by_subject(lab)) == {"a", "b", "c"}


def test_a_mail_over_the_limit_is_named_and_the_next_is_read(lab, account):
    lab.configure(max_size="10KB")
    account.fill({"INBOX": ["big"]}, body="A line.\n" * 9000)
    account.fill({"INBOX": ["small"]}, body="A literal, it seems: {5}\n")
    assert "INBOX;UID=1: the mail is over the size limit" in account.fetch(expect=1).stderr
    assert set(labels_by_subject(lab)) == {"small"}


def pass_on(source, target, most):
    with contextlib.suppress(OSError):
        while most > 0 and (block := source.recv(min(most, 4096))):
            target.sendall(block)
            most -= len(block)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def test_a_dropped_connection_loses_nothing(lab, account, start):
    account.fill({"INBOX": map(str, range(30)), "Rubbish": []}, body="A line.\n" * 1000)
    listener = start(socket.create_server(("127.0.0.1", free_port())))

    def proxy(*limits):
        for most in limits:
            server = socket.create_connection(("127.0.0.1", account.server.tls_port))
            with server, listener.accept()[0] as client:
                threading.Thread(target=pass_on, args=(client, server, 1 << 30)).start()
                pass_on(server, client, most)

    threading.Thread(target=proxy, args=(150_000, 1 << 30), daemon=True).start()
    url = f"imaps://{Dovecot.USER}@127.0.0.1:{listener.getsockname()[1]}/INBOX"

    assert "30 stored, 0 duplicates" in account.fetch("--category=ham", url=url).stdout
    assert labels_by_subject(lab) == dict.fromkeys(map(str, range(30)), "ham")


def test_the_password_can_be_typed(lab, account):
    account.fill({"INBOX": ["a"]})
    keyboard, terminal = pty.openpty()
    command = ["import", "--tls-ca", account.server.certificate, account.url]
    process = lab.spawn(*command, stdin=terminal, start_new_session=True)
    process.wait_for(lambda: "Password or token for pat@corp.example" in process.stderr)
    os.write(keyboard, Dovecot.PASSWORD.encode() + b"\n")
    process.wait()
    os.close(terminal)
    os.close(keyboard)
    assert set(labels_by_subject(lab)) == {"a"}


def test_a_token_serves_as_the_password(lab, start):
    account = Account(lab, start(Dovecot("xoauth2")))
    assert "0 stored" in account.fetch().stdout
    assert "token" in account.fetch(password="expired", expect=1).stderr


def test_a_failed_login_names_its_cause(lab, account):
    assert "check the password" in account.fetch(password="wrong", expect=1).stderr
    unverified = lab.run("import", "--password-env", "PATH", account.url, expect=1)
    assert "--tls-ca" in unverified.stderr
    for args, cause in [
        ([account.url], "--password-env"),
        (["--password-env", "UNSET", account.url], "UNSET"),
        (["imaps://pat:secret@127.0.0.1"], "a password in the URL"),
        (["imaps://127.0.0.1"], "USER@HOST"),
    ]:
        assert cause in lab.run("import", *args, expect=2).stderr


def test_no_password_goes_to_a_server_without_tls(lab, start):
    plain = start(Sink(greeting="* OK ready", a001="* CAPABILITY IMAP4rev1\r\nA001 OK"))
    url = f"imap://pat@{plain.address}"

    done = lab.run("import", "--password-env", "SECRET", url, env={"SECRET": "x"}, expect=1)

    assert "STARTTLS" in done.stderr
    assert "A001 CAPABILITY" in plain.commands
    assert not any("LOGIN" in line or "AUTH" in line for line in plain.commands)
