"""A report as one screen of text."""

import re
import shlex


class Screen:
    def __init__(self, lab, *args):
        self.lines = lab.run("report", *args).stdout.splitlines()
        self.text = " ".join(" ".join(self.lines).split())
        commands = [line for line in self.lines if line.startswith("    spamlab ")]
        self.command = shlex.split(commands[0])[1:] if commands else None
        more = re.search(r"! --all has (\d+) more: ([\w, ]+)\.", self.text)
        self.more, self.codes = (int(more[1]), more[2].split(", ")) if more else (0, [])

    def check(self, report):
        """It fits, and each warning of the JSON report is given whole, or counted and named."""
        assert len(self.lines) <= 60, "\n".join(self.lines)
        hidden = {(w["code"], w["text"]) for w in report["warnings"] if w["text"] not in self.text}
        assert {code for code, _ in hidden} <= set(self.codes) and len(hidden) <= self.more
