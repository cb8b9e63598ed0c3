"""SIGKILL at random moments. $SPAMLAB_KILLS sets how many for each command, $SPAMLAB_SEED which."""

import contextlib
import itertools
import os
import random
import signal
import threading
import time
from collections import Counter

import pytest

from harness import Lab, free_port, make_mbox, send_mail, wait_until
from harness.rig import (
    Rig,
    exported,
    is_settled,
    numbered_mail,
    outcomes_by_mail,
    right_outcomes,
    scores,
)

KILLS = int(os.environ.get("SPAMLAB_KILLS", 4))
KILLS_IN_ONE_LAB = 4


@pytest.fixture
def chance():
    return random.Random(int(os.environ.get("SPAMLAB_SEED", 1)))


@pytest.fixture
def rig(start):
    return Rig(start, free_port())


class Killer:
    """Hands out new labs until enough kills have hit a command that was still at work."""

    def __init__(self, start, folder):
        self.start, self.folder, self.hits = start, folder, 0

    def labs(self):
        for number in range(KILLS * 5):
            yield self.start(Lab(self.folder / f"victim{number}"))
            if self.hits >= KILLS:
                print(f"{self.hits} kills in {number + 1} labs")
                return
        pytest.fail("the command kept ending before it was killed")

    def kill(self, lab, process):
        status = process.kill()
        assert status in (0, -signal.SIGKILL), process.stderr
        self.hits += status != 0
        lab.run("verify")


@pytest.fixture
def killer(start, tmp_path):
    return Killer(start, tmp_path)


def test_import(lab, killer, chance):
    mails = [numbered_mail(n, chance.randbytes(1500).hex() + "\n") for n in range(3000)]
    command = ("import", "--feed", "old", "--category", "spam", lab.write("m", make_mbox(mails)))
    started = time.monotonic()
    lab.run(*command)
    duration = time.monotonic() - started
    for victim in killer.labs():
        for _ in range(KILLS_IN_ONE_LAB):
            process = victim.spawn(*command)
            time.sleep(chance.uniform(0, duration * 0.7))
            killer.kill(victim, process)
        victim.run(*command)
        assert exported(victim) == sorted(mails)


def test_run(lab, rig, killer, chance):
    count = 120
    ham, spam = (
        lab.write(name, make_mbox(map(numbered_mail, numbers)))
        for name, numbers in (("ham", range(count // 2)), ("spam", range(count // 2, count)))
    )

    def fill(lab):
        rig.equip(lab, retries=0)  # so that a kill which costs a retry shows
        lab.run("import", "--feed", "old", "--category", "ham", ham)
        lab.run("import", "--feed", "old", "--category", "spam", spam)

    fill(lab)
    lab.run("run")
    undisturbed = scores(lab)
    for victim in killer.labs():
        fill(victim)
        for _ in range(KILLS_IN_ONE_LAB):
            goal = len(rig.filter.received) + chance.randrange(count // KILLS_IN_ONE_LAB)
            process = victim.spawn("run")
            while process.running and len(rig.filter.received) < goal:
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.01))
            killer.kill(victim, process)
        victim.run("run")
        victim.run("verify")
        assert outcomes_by_mail(victim) == [right_outcomes(n) for n in range(count)]
        assert scores(victim) == undisturbed


@contextlib.contextmanager
def senders(port, numbers):
    """Four clients that never send a mail twice. Gives the numbers of those that got a 250."""
    acknowledged, done = [], threading.Event()

    def send():
        while not done.wait(0.005):
            number = next(numbers)
            with contextlib.suppress(OSError):
                if send_mail(port, numbered_mail(number))[0] == 250:
                    acknowledged.append(number)

    threads = [threading.Thread(target=send) for _ in range(4)]
    for thread in threads:
        thread.start()
    try:
        yield acknowledged
    finally:
        done.set()
        for thread in threads:
            thread.join()


def kill_under_load(lab, rig, killer, numbers, goal):
    process = lab.spawn("serve", ports=[rig.feed_port])
    with senders(rig.feed_port, numbers) as acknowledged:
        process.wait_for(lambda: len(acknowledged) >= goal)
        killer.kill(lab, process)
    return acknowledged


def tally(mails):
    return Counter(frozenset(outcomes.items()) for outcomes in mails)


def test_serve(rig, killer, chance):
    numbers = itertools.count()
    for victim in killer.labs():
        rig.equip(victim, retries=0)
        acknowledged = set()
        for _ in range(KILLS_IN_ONE_LAB):
            acknowledged.update(
                kill_under_load(victim, rig, killer, numbers, chance.randint(1, 30))
            )
        process = victim.spawn("serve", ports=[rig.feed_port])
        wait_until(lambda lab=victim, least=acknowledged: is_settled(lab, len(least)))
        process.stop()

        stored = [int(m.split(b"Message-ID: <")[1].split(b"@")[0]) for m in exported(victim)]
        assert len(set(stored)) == len(stored)
        assert acknowledged <= set(stored) <= rig.numbers_seen()
        live = outcomes_by_mail(victim)
        assert tally(live) == tally(map(right_outcomes, stored))
        victim.run("run", "--name", "undisturbed")
        assert outcomes_by_mail(victim, "--run", "undisturbed") == live
        assert scores(victim, "--run", "undisturbed") == scores(victim, "--run", "live")
