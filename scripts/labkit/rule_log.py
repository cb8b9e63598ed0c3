"""The rules that SpamAssassin and rspamd say in their own logs that they applied."""

import re
from collections import Counter


def spamd_rules(log: str) -> Counter[str]:
    """For each rule, the mails that it hit. The lab's probe with GTUBE is none of them."""
    scans = re.findall(r"spamd: result: \S +-?\d+ - (\S*) ?scantime=", log)
    scans = [scan for scan in scans if "GTUBE" not in scan.split(",")]
    return Counter(rule for scan in scans for rule in set(scan.split(",")) - {"", "none"})


def rspamd_rules(log: str) -> Counter[str]:
    scans = re.findall(r"\(default: \w \([a-z ]+\): \[[^]]*\] \[(.*)\]\), len: ", log)
    symbols = (set(re.findall(r"(?:^|\},)(\w+)\(-?[\d.]+\)\{", scan)) for scan in scans)
    return Counter(symbol for scan in symbols for symbol in scan)
