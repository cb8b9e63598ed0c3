"""Filters that learn: what they are taught, in which order, and what the report says of it."""

import random
import re
import shutil
import subprocess

import pytest

from harness import make_mail
from harness.answering import FakeSpamd
from labkit.daemon import find_program

WORDS = {
    "ham": "minutes agenda patch review lunch thursday draft budget meeting notes garden holiday",
    "spam": "pills winner casino lottery cheap rolex million bonus offer jackpot discount prize",
}


def dated_mail(number, category):
    """Mail that arrives in the order of its number, and is like no other."""
    chance = random.Random(number)
    words = WORDS[category].split() * 3 + [f"word{chance.randrange(900)}x" for _ in range(30)]
    received = f"from a.example ([198.51.100.9]) by mx.example; 2 Mar 2026 10:{number:02}:00 +0000"
    body = "\n".join(chance.sample(words, 50)) + "\n"
    return make_mail(f"{number}", body, headers={"Received": received})


def category_of(number):
    return "spam" if number % 2 else "ham"


def fill(lab, count):
    """Stores the latest first, so that the order of arrival is not that of the ids."""
    for category in WORDS:
        numbers = [n for n in reversed(range(count)) if category_of(n) == category]
        lab.import_mails([dated_mail(n, category) for n in numbers], category, category)


def diarist(lab, after=""):
    """A learner that writes all that it is asked in a diary outside its state."""

    def command(word):
        note = f'n=$(sed -n "s/^Subject: //p"); echo "{word} $n" >>{lab.scratch}/diary'
        return ["sh", "-c", f'{note}; touch "$HOME/$n"; {after if word != "try" else ""}']

    commands = {"command": command("try"), "learn_spam": command("spam")}
    return {"name": "f", "type": "command", "learn_ham": command("ham"), "spam_exit": 1, **commands}


def diary(lab):
    path = lab.scratch / "diary"
    return path.read_text().splitlines() if path.exists() else []


def lessons(numbers):
    return [f"{category_of(n)} {n}" for n in numbers]


def online(numbers):
    return [line for n in numbers for line in (f"try {n}", *lessons([n]))]


def test_an_item_without_mail_is_never_taught(lab):
    lab.configure([diarist(lab)])
    fill(lab, 4)
    lab.run("import", "--items", "--category=spam", lab.write("set", "192.0.2.1\n192.0.2.2\n"))

    lab.run("run", "--train", "50%")

    assert sorted(diary(lab)) == sorted([*lessons(range(2)), "try 2", "try 3"])


@pytest.mark.parametrize("split", [("--train", "40%"), ("--train-before", "2026-03-02T10:04:00Z")])
def test_a_split_teaches_the_earliest_mail_and_tests_all_products_on_the_rest(lab, split):
    plain = {"name": "plain", "type": "command", "command": ["true"], "spam_exit": 1}
    lab.configure([diarist(lab), plain])
    fill(lab, 10)

    lab.run("run", *split)
    lab.run("run")

    assert diary(lab)[:4] == lessons(range(4))
    assert sorted(diary(lab)[4:]) == [f"try {n}" for n in range(4, 10)]
    report = lab.report("full")
    assert [sum(product["outcomes"].values()) for product in report.values()] == [6, 6]
    assert report["f"]["training"]["taught"] == {"spam": 2, "legitimate": 2}
    assert report["plain"]["training"] is None
    assert "taught as spam" in lab.run("explain", "10").stdout
    assert "other training" in lab.run("run", "--train", "online", expect=2).stderr


def test_the_report_counts_scored_mail_whose_campaign_was_taught(lab):
    lab.configure([diarist(lab)])
    fill(lab, 6)
    lab.import_mails([dated_mail(1, "spam").replace(b"10:01:00", b"10:59:00")], "spam")

    lab.run("run", "--train", "50%")

    assert lab.report("full")["f"]["training"]["campaign_taught"] == {"spam": 1, "legitimate": 0}
    assert "1 (25 %) had a campaign" in " ".join(lab.run("report", "full", "--all").stdout.split())


def test_online_each_mail_is_tried_and_then_taught_unless_it_has_no_label(lab):
    lab.configure([diarist(lab)])
    fill(lab, 6)
    lab.import_mails([dated_mail(6, "ham")], None)

    lab.run("run", "--train", "online")

    assert diary(lab) == [*online(range(6)), "try 6"]
    curve = lab.report("full")["f"]["training"]["curve"]
    assert [point["taught"] for point in curve] == list(range(6))
    assert "told its label" in lab.run("run", "--redo", "undelivered", expect=2).stderr


def counter(lab, before="", after="", memory="{state}", **settings):
    """A learner whose score is how many lessons it has had. once(name) holds the first time."""
    once = f'once() {{ mkdir "{lab.scratch}/$1" 2>&-; }}; n=$(sed -n "s/^Subject: //p")'
    learn = ["sh", "-c", f"{once}; {before or ':'}; echo $n >>{memory}/seen; {after or ':'}"]
    score = {"score_from": {"match": "[0-9]+"}, "threshold": 99}
    judge = ["sh", "-c", f"cat {memory}/seen | wc -l"]
    commands = {"command": judge, "learn_spam": learn, "learn_ham": learn}
    return {"name": "f", "type": "command", **commands, **score, **settings}


def scores(lab):
    return [trial["score"] for trial in sorted(lab.trials(), key=lambda trial: trial["arrived"])]


@pytest.mark.parametrize(("train", "unbroken"), [("online", range(10)), ("80%", [8, 8])])
def test_a_run_that_is_killed_in_a_lesson_scores_as_an_unbroken_one(lab, train, unbroken):
    early = "case $n in 2) once $n && kill -KILL $PPID && exit;; "
    slow = "3) once $n && kill -KILL $PPID && sleep 0.5;; esac"
    late = "case $n in 6) once $n && kill -KILL $PPID;; 7) once $n && kill -INT $PPID;; esac; :"
    lab.configure([counter(lab, early + slow, late)])
    fill(lab, 10)

    ends = [lab.spawn("run", "--train", train).wait(None) for _ in range(5)]

    assert ends == [-9, -9, -9, 1, 0]
    assert scores(lab) == list(unbroken)
    assert lab.report("full")["f"]["rank"] == 1


def test_a_memory_outside_the_lab_that_is_in_doubt_gets_no_rank(lab):
    kill = "[ $n != 2 ] || kill -KILL $PPID"
    lab.configure([counter(lab, after=kill, memory=lab.scratch)])
    fill(lab, 6)

    assert [lab.spawn("run", "--train", "online").wait(None) for _ in range(2)] == [-9, 0]

    assert scores(lab) == list(range(6))
    assert lab.report("full")["f"]["rank"] is None


def test_a_learner_that_fails_stops_the_run_which_goes_on_once_it_is_mended(lab):
    lab.configure([counter(lab, '[ $n -lt 2 ] || { echo "disk full" >&2; exit 1; }')])
    fill(lab, 8)

    assert "disk full" in lab.run("run", "--train", "online", expect=1).stderr
    lab.configure([counter(lab)])
    lab.run("run")

    assert scores(lab) == list(range(8))
    lab.configure([counter(lab, "[ $n != 5 ] || exit 1")])
    lab.run("run", "--name", "lossy", "--train", "online")
    result = lab.report("full")["f"]
    assert (result["training"]["lessons"]["failed"], result["rank"]) == (1, None)


def test_a_memory_that_is_half_prepared_or_gone_is_made_again(lab):
    prepare = f"echo x >{{state}}/seen; ! mkdir {lab.scratch}/once && echo y >>{{state}}/seen"
    lab.configure([counter(lab, prepare=["sh", "-c", prepare])])
    fill(lab, 6)
    lab.run("run", "--train", "50%", expect=1)
    lab.run("run", "--limit", "1")

    shutil.rmtree(lab.path / "state")

    assert "repeated" in lab.run("run").stderr
    assert scores(lab) == [2 + 3] * 3


def test_spamprobe_takes_a_mail_with_a_from_line_as_one(lab):
    find_program("spamprobe")
    lab.configure([{"name": "probe", "preset": "spamprobe"}])
    fill(lab, 40)
    quoted = b"\nFrom ann@a.example Mon Mar  2 10:00:00 2026\n"
    spam = re.sub(rb"(?<=\n)(?=\r?\n)", quoted, dated_mail(41, "spam"), count=1)
    (source,) = lab.import_mails([spam], "spam", "spam")

    lab.run("run", "--train", "95%")

    assert lab.outcomes("probe")[source] == "marked"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--train", "50"], "such as 50%"),
        (["--train", "100%"], "such as 50%"),
        (["--train", "25%"], "no spam to teach"),
        (["--train-before", "2027-01-01"], "none tested"),
        (["--train", "online", "--train-before", "2026-01-01"], "either"),
    ],
)
def test_a_split_that_cannot_work_is_refused(lab, args, message):
    lab.configure([diarist(lab)])
    fill(lab, 4)
    assert message in lab.run("run", *args, expect=2).stderr
    assert diary(lab) == []


def test_bogofilter_online_equals_a_plain_script_and_spares_the_users_words(lab, tmp_path):
    find_program("bogofilter")
    home, words = tmp_path / "home", tmp_path / "words"
    home.mkdir()
    words.mkdir()
    lab.env = {"HOME": str(home), "BOGOFILTER_DIR": str(home)}
    lab.configure([{"name": "bogo", "type": "command", "preset": "bogofilter"}])
    fill(lab, 16)

    for name in ("first", "second"):
        lab.run("run", "--name", name, "--train", "online")

    bogofilter = ["bogofilter", "-C", "-d", words]
    subprocess.run(["bogoutil", "-l", words / "wordlist.db"], input=b"", check=True)
    for trial in sorted(lab.trials(), key=lambda trial: trial["arrived"]):
        copy = lab.run("explain", trial["id"], "--sent", "bogo").stdout.encode()
        score = subprocess.run([*bogofilter, "-TT"], input=copy, capture_output=True).stdout
        assert trial["score"] == pytest.approx(float(score), rel=1e-6)
        flag = "-s" if "spam" in trial["categories"] else "-n"
        subprocess.run([*bogofilter, flag], input=copy, check=True)
    assert list(home.iterdir()) == []
    result = lab.report("full")["bogo"]
    assert result["training"]["curve"][-1]["one_minus_auc"] == result["roc"]["one_minus_auc"] < 20


def test_each_point_of_the_curve_has_the_roc_area_of_the_mail_so_far(lab):
    scores = random.Random(1).choices(range(5), k=20)
    script = f'set -- {" ".join(map(str, scores))}; shift $(sed -n "s/^Subject: //p"); echo $1'
    rules = {"command": ["sh", "-c", script], "score_from": {"match": "."}, "threshold": 3}
    lab.configure([diarist(lab) | rules | {"spam_exit": None}])
    fill(lab, 20)

    lab.run("run", "--train", "online")

    for part, point in enumerate(lab.report("full")["f"]["training"]["curve"], 1):
        ham, spam = scores[0 : 2 * part : 2], scores[1 : 2 * part : 2]
        wrong = sum((h > s) + (h == s) / 2 for h in ham for s in spam)
        assert point["one_minus_auc"] == pytest.approx(100 * wrong / part**2)
        assert (point["caught"], point["false_positives"]) == (spam[-1] >= 3, ham[-1] >= 3)
    assert part == 10


def test_a_trained_filter_gets_no_award_and_an_empty_one_no_rank(lab):
    find_program("spamprobe")
    plain = {"name": "plain", "type": "command", "command": ["true"], "spam_exit": 1}
    lab.configure([{"name": "probe", "preset": "spamprobe"}, plain])
    fill(lab, 40)

    assert "memory is empty" in lab.run("check").stdout
    assert "probe is left out" in lab.run("run").stderr
    lab.run("run", "--product", "probe")
    assert lab.report("full")["probe"]["rank"] is None
    lab.run("run", "--name", "trained", "--train", "75%")

    result = lab.report("full")["probe"]
    assert (result["final_score"], result["rank"], result["award"]) == (100, 1, "none")
    assert "Learning curve of probe" in lab.run("report", "full", "--all").stdout


def test_a_daemon_is_taught_only_if_it_is_trainable_and_never_reports_a_mail(lab, start):
    reply = b"SPAMD/1.1 0 EX_OK\r\nDidSet: local\r\nSpam: False ; 1.0 / 5.0\r\n\r\n"
    own, spare = (start(FakeSpamd(lambda _: reply)) for _ in range(2))
    products = [
        {"name": "own", "type": "spamd", "server": own.address},
        {"name": "spare", "type": "spamd", "server": spare.address, "trainable": True},
    ]
    lab.configure(products)
    fill(lab, 4)

    assert "trainable = true" in lab.run("run", "--train", "50%").stderr

    assert [lines[0] for lines, _ in own.requests] == ["REPORT SPAMC/1.5"] * 2
    assert [lines[:-1] for lines, _ in spare.requests[:2]] == [
        ["TELL SPAMC/1.5", f"Message-class: {category}", "Set: local"] for category in WORDS
    ]
    lab.run("run", "--name", "again")
    again = lab.report("full")["spare"]
    assert again["training"]["taught_before"] == 2 and again["rank"] is None
    assert lab.report("full", "--run", "default")["spare"]["rank"] == 1


def test_an_online_run_goes_on_with_mail_that_arrived_after_its_own(lab):
    lab.configure([diarist(lab)])
    fill(lab, 4)
    lab.run("run", "--train", "online")
    for n in (6, 4, 5):
        lab.import_mails([dated_mail(n, category_of(n))], category_of(n), "later")

    assert "f: 3 mails to send" in lab.run("run", "--dry-run").stdout
    lab.run("run")

    assert diary(lab) == online(range(7))
    curve = lab.report("full")["f"]["training"]["curve"]
    assert [point["taught"] for point in curve] == list(range(7))


@pytest.mark.parametrize(
    "train, number, cause", [("50%", 9, "split was fixed"), ("online", 2, "has later mail")]
)
def test_a_trained_run_says_that_it_cannot_take_new_mail(lab, train, number, cause):
    lab.configure([diarist(lab)])
    fill(lab, 4)
    lab.run("run", "--train", train)
    before = diary(lab)
    lab.import_mails([dated_mail(number, "spam"), dated_mail(11, "spam")], "spam", "spam")

    said = lab.run("run", expect=1).stderr

    assert "cannot test 2 further mails" in said and cause in said
    assert cause in lab.run("run", "--dry-run").stderr
    assert diary(lab) == before
    assert lab.json("report", "full")["left_out"]["untested"] == 2
    text = " ".join(lab.run("report", "full", "--all").stdout.split())
    assert "2 not tested in this run" in text and "has not tested 2 labelled mails" in text
    assert "untested" not in lab.json("report", "full", "--feed", "ham")["left_out"]
    lab.run("run", "--feed", "ham")


def test_the_report_says_which_daemon_learnt_nothing(lab, start):
    reply = b"SPAMD/1.1 0 EX_OK\r\nSpam: False ; 1.0 / 5.0\r\n\r\n"
    product = {"type": "spamd", "server": start(FakeSpamd(lambda _: reply)).address}
    lab.configure([product | {"name": "deaf", "trainable": True}, product | {"name": "plain"}])
    fill(lab, 4)

    lab.run("run", "--train", "50%")

    text = " ".join(lab.run("report", "full", "--all").stdout.split())
    assert "deaf learnt none of the 2 mails" in text and "plain was taught nothing" in text
