"""What is taught when the dates are missing, or those of ham and spam lie far apart."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from harness import make_mail
from test_training import diarist, diary

DAY_0 = datetime(2026, 3, 1, tzinfo=UTC)


def mail_of_day(day):
    date = None if day is None else format_datetime(DAY_0 + timedelta(day))
    return make_mail(f"day {day}", ip=None, headers={"Date": date})


@pytest.mark.parametrize("ham_days", [[None] * 20, range(20)])
def test_mail_without_a_date_is_mixed_by_the_seed(lab, ham_days):
    lab.import_mails(map(mail_of_day, ham_days), "ham", "ham")
    lab.import_mails(map(mail_of_day, [None] * 20), "spam", "spam")
    lab.configure([diarist(lab)])

    lab.run("run", "--train", "50%")

    kinds = [line.split()[0] for line in diary(lab)]
    assert kinds[20:] == ["try"] * 20
    assert 6 <= kinds.count("spam") <= 14


def test_training_takes_the_time_that_has_both_kinds(lab):
    lab.configure([diarist(lab)])
    lab.import_mails(map(mail_of_day, [*range(-3000, 0, 100), *range(0, 10)]), "ham", "ham")
    lab.import_mails(map(mail_of_day, range(10)), "spam", "spam")

    said = lab.run("run", "--train", "50%").stderr

    assert "from 2026-03-01 to 2026-03-10, when the lab has both kinds" in said
    assert "30 legitimate mails and 0 spam" in said
    warnings = {each["code"]: each["text"] for each in lab.json("report", "full")["warnings"]}
    assert "from 2026-03-01 to 2026-03-10" in warnings["other_times"]
    assert sorted(diary(lab)) == sorted(
        [f"{kind} day {day}" for kind in ("ham", "spam") for day in range(5)]
        + [f"try day {day}" for day in range(5, 10)] * 2
    )
