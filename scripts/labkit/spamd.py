"""SpamAssassin's own daemon, with its local tests only."""

import os
from pathlib import Path

from .daemon import Daemon, find_program
from .net import address, free_port, is_listening


class Spamd(Daemon):
    """Has the stock settings, so it wraps spam in a report, but Bayes is off.
    A Subject with LAB-TEST-SPAM is spam. rules are more lines of settings, and options more
    arguments."""

    def __init__(self, *options: str, children: int = 2, rules: str = "") -> None:
        self.port = free_port()
        self.address = address(self.port)
        self.spamc = ["spamc", "--dest=127.0.0.1", f"--port={self.port}", "--no-safe-fallback"]
        self._options, self._children, self._rules = options, children, rules

    def prepare(self) -> list[str | Path]:
        lines = ["use_bayes 0", "dns_available no", "blocklist_subject LAB-TEST-SPAM"]
        return [
            find_program("spamd"),
            "--local",
            "--nouser-config",
            "--syslog=stderr",
            "--round-robin",
            f"--listen={self.address}",
            f"--max-children={self._children}",
            *(f"--cf={line}" for line in lines + self._rules.splitlines()),
            *(["--username=nobody"] if os.geteuid() == 0 else []),
            *self._options,
        ]

    def is_ready(self) -> bool:
        return "server started" in self.log() and is_listening(self.port)
