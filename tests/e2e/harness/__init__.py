"""What the end-to-end tests drive the built program with."""

from labkit.net import address, free_port, is_listening, wait_until

from .lab import PROGRAM, SOURCE, Lab, libconfig
from .mail import add_header, make_mail, make_mbox, parse_mail
from .smtp import HANG, HANG_UP, Delivery, FakeFilter, Sink, mark_spam, send_mail

__all__ = [
    "HANG",
    "HANG_UP",
    "PROGRAM",
    "SOURCE",
    "Delivery",
    "FakeFilter",
    "Lab",
    "Sink",
    "add_header",
    "address",
    "free_port",
    "is_listening",
    "libconfig",
    "make_mail",
    "make_mbox",
    "mark_spam",
    "parse_mail",
    "send_mail",
    "wait_until",
]
