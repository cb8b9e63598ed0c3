"""Text that unrelated mails share joins none of them, and hides no campaign."""

import random
from collections import Counter

from harness import make_mail
from harness.store import write_lock
from planned import altered, prose
from test_store_formats import restore

BANNER = "このメールは社外から送信されました。リンクを開く前に差出人を確認してください。\n"


def campaigns(lab):
    return [mail["campaign"] for mail in lab.trials("--mails")]


def test_boilerplate_joins_nothing_wherever_it_stands(lab):
    chance, offer, disclaimer = random.Random(1), prose("offer", 60), prose("disclaimer", 70)
    bodies = []
    for n in range(40):
        bodies += [BANNER + prose(n, 8), prose(f"note {n}", 10) + disclaimer]
        bodies += [BANNER + altered(offer, chance) + "\n" + disclaimer] * (n % 4 == 0)
    bodies += [BANNER + prose(f"brief {n}", 2) for n in range(5)]
    mails = [make_mail(body=body) for body in bodies]
    mails += [make_mail(prose(n, 3).strip(), "", links=["http://video.example/"]) for n in range(5)]
    lab.import_mails(mails, "ham")
    assert sorted(Counter(campaigns(lab)).values()) == [1] * 90 + [10]


def test_a_disclaimer_of_any_length_joins_nothing(lab):
    disclaimer = prose("disclaimer", 900)
    lab.import_mails([make_mail(body=prose(n, 200) + disclaimer) for n in range(12)], "ham")
    assert len(set(campaigns(lab))) == 12


def test_short_notes_above_a_long_disclaimer_stay_apart_but_filler_hides_no_campaign(lab):
    disclaimer, offer, notice = prose("disclaimer", 900), prose("offer", 200), prose("notice", 200)
    notes = [prose(n, words) for n, words in enumerate([6, 8, 5, 2, 7, 1, 12, 3])]
    mails = [make_mail(note.strip(), note + disclaimer) for note in notes]
    mails += [make_mail(prose(n, 3).strip(), offer + prose(f"end {n}", 8)) for n in range(5)]
    mails += [make_mail("Your order", prose(f"top {n}", 8) + notice) for n in range(6)]
    lab.import_mails(mails, "ham")
    assert list(Counter(campaigns(lab)).values()) == [1] * 8 + [5, 6]


def test_an_older_lab_finds_its_campaigns_anew_but_for_closed_periods(lab):
    restore(lab, "format-2")
    with write_lock(lab) as (env, txn):
        labels = env.open_db(b"labels", txn=txn)
        for key, row in list(txn.cursor(labels)):
            txn.put(key, row[:32] + (1).to_bytes(4, "little") + row[36:], db=labels)
    found = campaigns(lab)
    assert found[:12] == [1] * 12 and 1 not in found[12:]
    lab.run("period", "verify", "march")
