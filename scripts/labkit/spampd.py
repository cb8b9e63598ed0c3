"""SpamAssassin as an SMTP proxy, with its local tests only."""

import grp
import os
import pwd
from pathlib import Path

from .daemon import Daemon, find_program
from .net import address, free_port, is_listening


class Spampd(Daemon):
    """Tags spam, or with wrap=True sends it on as an attachment. A Subject with LAB-TEST-SPAM is
    spam. Mail over max_kb passes unscanned. It greets only while the back end is listening."""

    def __init__(
        self,
        backend_port: int,
        *,
        wrap: bool = False,
        children: int = 2,
        max_kb: int = 64,
        rules: str = "",
    ) -> None:
        self.port = free_port()
        self.address = address(self.port)
        self.backend_port = backend_port
        self._wrap, self._children, self._max_kb, self._rules = wrap, children, max_kb, rules

    def product(self, name: str = "spamassassin", **settings: object) -> dict[str, object]:
        return {
            "name": name,
            "type": "smtp",
            "server": self.address,
            "concurrency": self._children,
            "spam_if": [{"header": "X-Spam-Flag", "match": "^yes"}],
            "scanned_if": [{"header": "X-Spam-Checker-Version"}],
            **settings,
        }

    def count_marked(self) -> int:
        """How many mails its own log calls spam."""
        return self.log().count("identified spam ")

    def prepare(self) -> list[str | Path]:
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        home = self.folder / "home"
        home.mkdir(exist_ok=True)
        os.chown(home, user.pw_uid, -1)
        rules = self.write(
            "rules.cf",
            f"report_safe {int(self._wrap)}\n"
            "rewrite_header Subject [SPAM]\n"
            "use_bayes 0\n"
            "bayes_auto_learn 0\n"
            "dns_available no\n"
            "report_hostname sa.product.test\n"
            "blocklist_subject LAB-TEST-SPAM\n" + self._rules,
        )
        return [
            "perl",
            "-T",
            self._adapted_program(home),
            "--nodetach",
            "--tagall",
            "--local-only",
            "--maxrequests=500",
            f"--host={self.address}",
            f"--relayhost={address(self.backend_port)}",
            f"--children={self._children}",
            f"--maxsize={self._max_kb}",
            f"--user={user.pw_name}",
            f"--group={grp.getgrgid(user.pw_gid).gr_name}",
            f"--saconfig={rules}",
            f"--pid={home}/pid",
        ]

    def _adapted_program(self, home: Path) -> Path:
        """spampd 2.53 fails Perl's taint check on --homedir, and cannot log without syslog."""
        program = Path(find_program("spampd")).read_text()
        program = program.replace("'/var/cache/spampd'", f"'{home}'")
        return self.write("spampd", program.replace("=> 'Sys::Syslog'", "=> undef"))

    def is_ready(self) -> bool:
        return is_listening(self.port)
