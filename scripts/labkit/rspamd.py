"""rspamd as a milter and by HTTP, with every module that needs the network turned off."""

import os
import pwd
from pathlib import Path

from .daemon import Daemon, find_program
from .net import address, free_port, is_listening
from .sites import SUFFIXES

NETWORK_MODULES = (
    "arc asn bimi dkim dkim_signing dmarc fuzzy_check greylist mid multimap neural phishing rbl "
    "rspamd_update spf url_redirector whitelist"
)
OVERRIDES = dict.fromkeys(NETWORK_MODULES.split(), "enabled = false;") | {
    "mime_types": 'file = ["/etc/rspamd/maps.d/mime_types.inc"];',
    "hfilter": "helo_enabled = false; from_enabled = false; mid_enabled = false;",  # they use DNS
    "actions": "reject = null; greylist = null;",
    "milter_headers": """use = ["x-spamd-result", "x-spam-status", "x-rspamd-server"];
        skip_local = false;""",
    "settings": """rejecting {
        request_header { "MTA-Name" = "^rejecting$"; }
        apply { actions { reject = 6; "add header" = null; } }
    }""",
    "regexp": 'LAB_TEST_SPAM { re = "Subject=/LAB-TEST-SPAM/H"; score = 100; }',
}

# Local "settings" without the rules whose points the lab takes off stored mail. With these, the
# lab's scores are rspamd's own, and it asks about each mail once.
NOTHING_TO_EXCUSE = """stored {
    rcpt = "/./";
    apply {
        symbols_disabled = [
            "DATE_IN_PAST", "ONCE_RECEIVED", "RCVD_NO_TLS_LAST", "HFILTER_HOSTNAME_UNKNOWN"
        ];
    }
}"""


class Rspamd(Daemon):
    """Adds headers, or rejects spam for an MTA that calls itself "rejecting". A Subject with
    LAB-TEST-SPAM is spam. Each keyword gives
    the local settings of the module of that name."""

    def __init__(self, **modules: str) -> None:
        self.port = free_port()
        self.address = address(self.port)
        self.scanner = address(free_port())
        self.rspamc = ["rspamc", f"--connect={self.scanner}", "--mime"]
        self._modules = modules

    def prepare(self) -> list[str | Path]:
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        state = self.folder / "state"
        state.mkdir(exist_ok=True)
        os.chown(state, user.pw_uid, -1)
        for folder, modules in (("override.d", OVERRIDES), ("local.d", self._modules)):
            for module, text in modules.items():
                self.write(f"{folder}/{module}.conf", text + "\n")
        suffixes = self.write("suffixes", SUFFIXES)
        options = self.write(
            "override.d/options.inc",
            f"""filters = "chartable,regexp"; disable_hyperscan = true; tempdir = "{state}";
                url_tld = "{suffixes}";
                dns {{ nameserver = ["{address(free_port())}"]; timeout = 0.1s; retransmits = 1; }}
            """,
        )
        settings = self.write(
            "rspamd.conf",
            f""".include "$CONFDIR/common.conf"
                options {{
                    .include "$CONFDIR/options.inc"
                    .include(priority=10) "{options}"
                }}
                logging {{
                    type = "console";
                    .include "$CONFDIR/logging.inc"
                }}
                worker "normal" {{
                    bind_socket = "{self.scanner}"; count = 1;
                    bind_socket = "{self.socket} mode=0666";
                }}
                worker "rspamd_proxy" {{
                    bind_socket = "{self.address}"; milter = yes; count = 1;
                    upstream "local" {{ default = yes; self_scan = yes; }}
                }}
            """,
        )
        return [
            find_program("rspamd"),
            "--no-fork",
            f"--config={settings}",
            f"--var=LOCAL_CONFDIR={self.folder}",
            *(f"--var={name}={state}" for name in ("DBDIR", "RUNDIR", "LOGDIR")),
            *(["--user=nobody", "--group=nogroup"] if os.geteuid() == 0 else []),
        ]

    @property
    def socket(self) -> Path:
        """The scanner's Unix socket."""
        return self.folder / "state/scanner.sock"

    def is_ready(self) -> bool:
        return is_listening(self.port)
