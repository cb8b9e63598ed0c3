"""Folders for a product's "site", so that no test depends on this machine's own settings."""

import shutil
from pathlib import Path

from .daemon import find_program

# Compiling the whole Public Suffix List would add ten seconds to each start of rspamd.
SUFFIXES = "com\nnet\norg\nexample\ntest\n"


def quick_site(kind: str, folder: Path) -> Path:
    """Stock settings for "spamd" or "rspamd"."""
    find_program(kind)
    folder.mkdir(exist_ok=True)
    if kind == "spamd":
        for plugins in Path("/etc/spamassassin").glob("*.pre"):
            shutil.copy(plugins, folder)
        return folder
    (folder / "local.d").mkdir(exist_ok=True)
    (folder / "local.d/suffixes.list").write_text(SUFFIXES)
    options = 'url_tld = "$LOCAL_CONFDIR/local.d/suffixes.list";\n'
    (folder / "local.d/options.inc").write_text(options)
    return folder
