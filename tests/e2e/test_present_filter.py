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
    assert "1 of 48" in console.page(url) and "not yet known whether" in console.page(url)
    subjects = {mail["id"]: mail["subject"] for mail in lab.trials("--mails")}
    queue = re.findall(r"(?m)^ *(\d+) ", lab.run("review", "today", "new", "--list").stdout)
    keys = "".join("s" if is_spam[subjects[int(mail)]] else "h" for mail in queue)
    said = lab.run("review", "today", "new", input=keys).stdout
    assert "Enough are decided: new is better" in said
    assert int(re.search(r"(\d+) decisions recorded", said)[1]) < len(keys) == 48

    assert "has the better final score" not in lab.run("diff", "today", "new").stdout

    used = 48 - lab.json("diff", "today", "new")["disagreement"]["undecided"]
    said = lab.run("review", "today", "new", input=keys[used:]).stdout
    assert "new catches 38 more spams and blocks 6 fewer legitimate mails" in said
    after = lab.json("diff", "today", "new")
    a, b = (after["pairs"][0][side]["final_score"] for side in "ab")
    assert abs(after["disagreement"]["gain"] - (b - a)) < 1e-6
    assert after["disagreement"]["better"] == "new"
    lab.run("review", "today", "new", "--subject", "m1", expect=2)


def test_a_rescued_mail_stays_a_false_positive_of_the_folder(lab):
    rescued, spam, ham = (make_mail(subject, subject) for subject in ("rescued", "spam", "ham"))
    lab.configure([{"name": "today", "type": "recorded", "folder": True}])
    for junk, inbox in (([rescued, spam], [ham]), ([spam], [ham, rescued])):
        lab.write("box/Junk.mbox", make_mbox(junk))
        lab.write("box/Inbox.mbox", make_mbox(inbox))
        lab.run("import", "box")
    lab.run("run")

    outcomes = {trial["subject"]: trial["outcome"] for trial in lab.trials()}
    assert outcomes == {"rescued": "marked", "spam": "marked", "ham": "passed"}
    assert [trial["subject"] for trial in lab.trials("--misjudged")] == ["rescued"]


def test_labels_from_its_marks_give_no_rank_and_unmarked_mail_is_not_compared(lab):
    marks = [MARKS[True], MARKS[False], MARKS[False], b""]
    lab.write("in.mbox", make_mbox([mark + make_mail() for mark in marks]))
    rows = lab.write("p.csv", "id,verdict\n1,spam\n2,ham\n3,spam\n4,spam\n")
    rule = {"header": "X-Spam-Flag", "match": "yes", "category": "spam"}
    lab.configure(
        [
            {"name": "today", "type": "recorded", "preset": "spamassassin"},
            {"name": "new", "type": "predictions", "path": str(rows)},
        ],
        feeds=[{"name": "in", "category": "ham", "rules": [rule]}],
    )
    lab.run("import", "--feed", "in", "in.mbox")
    lab.run("run")

    diff = lab.json("diff", "today", "new")
    (pair,) = diff["pairs"]
    assert pair["a"]["unfair"] == "own_folders"
    assert [change["id"] for change in pair["changed"]] == [3]
    assert (diff["disagreement"]["mails"], pair["gain"]) == (1, -250)
    assert pair["comparison"]["legitimate"]["mails"] == 2
    console = Console(lab).log_in()
    links = links_in(console.page("/compare?a=today&b=new"))
    (url,) = (url for url, text in links if "passed-by=today" in url and text == "1")
    assert set(re.findall(r'href="/mail/(\d+)', console.page(url))) == {"3"}
