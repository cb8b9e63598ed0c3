"""Whether a candidate is better than the filter that filled the folders."""

import random
import re

from harness import make_mail, make_mbox
from harness.console import Console, links_in

MARKS = {
    True: b"X-Spam-Flag: YES\nX-Spam-Checker-Version: 4\n",
    False: b"X-Spam-Status: No, score=-1.9 tests=BAYES_00=-1.9\nX-Spam-Checker-Version: 4\n",
}

# How many mails are spam or not, were blocked by today's filter, and are by the candidate.
MAILS = {
    (True, True, True): 30,
    (False, False, False): 60,
    (True, False, True): 40,
    (False, True, False): 6,
    (True, True, False): 2,
}


def fill(lab):
    """Returns whether each mail is spam, by its subject."""
    chance = random.Random(1)
    kinds = [kind for kind, count in MAILS.items() for _ in range(count)]
    chance.shuffle(kinds)
    folders, rows = {True: [], False: []}, ["message_id,verdict"]
    for n, (_, today, candidate) in enumerate(kinds):
        words = " ".join("".join(chance.choices("abcdefghij", k=7)) for _ in range(30))
        fields = {"Message-ID": f"<m{n}@x>"}
        mail = make_mail(f"m{n}", words, sender=f"a@s{n}.example", ip=f"11.{n}.0.1", headers=fields)
        folders[today].append(MARKS[today] + mail)
        rows.append(f"m{n}@x,{int(candidate)}")
    lab.write("box/Junk.mbox", make_mbox(folders[True]))
    lab.write("box/Inbox.mbox", make_mbox(folders[False]))
    lab.write("p.csv", "\n".join(rows))
    return {f"m{n}": kind[0] for n, kind in enumerate(kinds)}


def test_some_tens_of_keys_show_that_the_candidate_is_better(lab):
    is_spam = fill(lab)
    lab.configure()
    assert 'type = "recorded"; preset = "spamassassin";' in lab.run("import", "box").stderr
    lab.configure(
        [
            {"name": "today", "type": "recorded", "preset": "spamassassin"},
            {"name": "filed", "type": "recorded", "folder": True},
            {"name": "new", "type": "predictions", "path": str(lab.scratch / "p.csv")},
        ]
    )
    lab.run("run")

    assert lab.outcomes("filed") == lab.outcomes("today")
    ranks = {name: result["rank"] for name, result in lab.report("full").items()}
    assert ranks == {"today": None, "filed": None, "new": 1}
    before = lab.json("diff", "today", "new")["disagreement"]
    assert (before["mails"], before["undecided"], before["better"]) == (48, 48, None)
    console = Console(lab).log_in()
    (url,) = (url for url, text in links_in(console.page("/compare?a=today&b=new")) if "48" in text)
    assert "1 of 48" in console.page(url) and "not yet known which" in console.page(url)
    subjects = {mail["id"]: mail["subject"] for mail in lab.trials("--mails")}
    queue = re.findall(r"(?m)^ *(\d+) ", lab.run("review", "today", "new", "--list").stdout)
    keys = "".join("s" if is_spam[subjects[int(mail)]] else "h" for mail in queue)
    said = lab.run("review", "today", "new", input=keys).stdout
    assert "Enough are decided: new is better" in said
    assert int(re.search(r"(\d+) decisions recorded", said)[1]) < len(keys) == 48

    used = 48 - lab.json("diff", "today", "new")["disagreement"]["undecided"]
    said = lab.run("review", "today", "new", input=keys[used:]).stdout
    assert "new catches 38 more spams and blocks 6 fewer legitimate mails" in said
    after = lab.json("diff", "today", "new")
    a, b = (after["pairs"][0][side]["final_score"] for side in "ab")
    assert abs(after["disagreement"]["gain"] - (b - a)) < 1e-6
    assert after["disagreement"]["better"] == "new"
    lab.run("review", "today", "new", "--subject", "m1", expect=2)
