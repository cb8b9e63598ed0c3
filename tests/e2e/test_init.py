"""What init finds, and the README's first example."""

import re
import shlex
import shutil
from pathlib import Path

from harness import SOURCE
from labkit.daemon import find_program


def path_with(folder, **programs):
    folder.mkdir()
    for name, target in programs.items():
        (folder / name).symlink_to(target)
    return {"PATH": str(folder)}


def test_init_writes_a_product_for_each_filter_in_path(lab, tmp_path):
    stand_in = find_program("false")
    found = {
        "": {},
        "spamassassin": {
            "spamassassin": "spamd" if Path("/usr/sbin/spamd").exists() else "command"
        },
        "spamd spamassassin rspamd spamprobe": {
            "spamassassin": "spamd",
            "rspamd": "rspamd",
            "spamprobe": "command",
        },
    }
    for number, (programs, expected) in enumerate(found.items()):
        lab.conf.unlink()
        env = path_with(tmp_path / str(number), **dict.fromkeys(programs.split(), stand_in))

        lab.run("init", env=env)

        written = re.findall(r'^  { name = "(\w+)"; type = "(\w+)"', lab.conf.read_text(), re.M)
        assert dict(written) == expected
        assert not re.search(r"^[^#\n]*server =", lab.conf.read_text(), re.M)
        assert len(lab.json("status")["products"]) == len(expected)


def test_the_readmes_first_example_works_as_printed(lab, tmp_path):
    """With the filters that need no daemon, which are quick to start."""
    programs = {name: find_program(name) for name in ("bogofilter", "bogoutil", "spamprobe")}
    env = path_with(tmp_path / "bin", **programs)
    mail = tmp_path / "Mail"
    mail.mkdir()
    shutil.copy(SOURCE / "data/sample/office.ham.mbox", mail / "Inbox")
    shutil.copy(SOURCE / "data/sample/traps.spam.mbox", mail / "Junk")
    lab.conf.unlink()
    example = re.findall(r"^spamlab (.*)", (SOURCE / "README.md").read_text().split("```")[1], re.M)

    for line in example:
        words = shlex.split(line.replace("~", str(tmp_path)), comments=True)
        output = lab.run(*words, env=env).stdout

    assert [line.split()[0] for line in example] == ["init", "import", "run", "report"]
    assert re.search(r"^1\. (bogofilter|spamprobe)", output, re.M)
