"""Mail for tests, as bytes."""

import email
import email.policy
import itertools

_serials = itertools.count(1)


def make_mail(
    subject="Hello",
    body="Some text.\n",
    *,
    sender="alice@sender.example",
    to="bob@lab.test",
    ip="198.51.100.200",
    links=(),
    headers=None,
):
    """A mail unlike any other, sent from ip (None: no Received header).

    headers adds or replaces fields, and takes away those that it sets to None.
    """
    fields = {
        "Return-Path": f"<{sender}>",
        "Received": ip
        and f"from mail.sender.example (mail.sender.example [{'IPv6:' * (':' in ip)}{ip}])\n"
        "\tby mx.collector.example (Postfix) with ESMTP id 4F2A1;\n"
        "\tMon, 02 Mar 2026 10:00:05 +0000",
        "From": sender or "MAILER-DAEMON@sender.example",
        "To": to,
        "Subject": subject,
        "Date": "Mon, 02 Mar 2026 10:00:00 +0000",
        "Message-ID": f"<{next(_serials)}@sender.example>",
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
    } | (headers or {})
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value is not None)
    return (head + "\n" + body + "".join(f"{link}\n" for link in links)).encode()


def make_mbox(mails):
    return b"".join(
        b"From sender@sender.example Mon Mar  2 10:00:05 2026\n"
        + mail.replace(b"\nFrom ", b"\n>From ")
        + b"\n"
        for mail in mails
    )


def add_header(mail, line):
    """Puts a header line on top of a mail that came by SMTP."""
    return line.encode() + b"\r\n" + mail


def parse_mail(mail):
    return email.message_from_bytes(mail, policy=email.policy.default)
