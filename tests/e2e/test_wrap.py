"""spamlab wrap: a pipe filter as an SMTP product."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import Sink, address, free_port, make_mail, send_mail, wait_until


@pytest.fixture
def sink(start):
    return start(Sink())


@pytest.fixture
def wrap(lab, sink):
    def start_wrap(*command, options=()):
        port = free_port()
        addresses = ["--listen", address(port), "--to", sink.address]
        process = lab.spawn("wrap", *addresses, *options, "--", *command, ports=[port])
        process.port = port
        return process

    return start_wrap


def test_output_goes_on_with_the_same_envelope(wrap, sink):
    mail = make_mail(body=".\n..dots\né\n" + "a long line " * 50_000 + "\n")
    wrapper = wrap("sed", "-e", "1i X-Spam: $HOME; `id`", "-e", "s/^\\.$/.!/")

    assert send_mail(wrapper.port, mail, "", ["a@lab.test", "b@lab.test"])[0] == 250

    (got,) = sink.received
    assert (got.sender, got.recipients) == ("", ["a@lab.test", "b@lab.test"])
    expected = b"X-Spam: $HOME; `id`\n" + mail.replace(b"\n.\n", b"\n.!\n")
    assert got.data == expected.replace(b"\n", b"\r\n")
    wrapper.stop()


@pytest.mark.parametrize(
    ("script", "code", "said"),
    [
        ("echo From a Mon Mar 2 10:00:05 2026; cat; exit 1", 250, ""),
        ("head -n 3; exit 1", 451, "exited with 1"),
        ("cat; exit 75", 451, "exited with 75"),
        ("true", 451, "printed no mail"),
        ("echo SPAM", 451, "printed no mail"),
        ("cat; kill -9 $$", 451, "killed by signal 9"),
        ("exit 77", 550, "Refused as spam"),
    ],
)
def test_only_a_verdict_is_passed_on_or_refused(wrap, sink, script, code, said):
    wrapper = wrap("sh", "-c", script, options=["--reject-status", 77])

    reply = send_mail(wrapper.port, make_mail())

    assert reply[0] == code and said in reply[1]
    assert [d.data[:12] for d in sink.received] == [b"Return-Path:"] * (code == 250)
    wrapper.stop()


def test_a_hung_command_is_killed_with_its_children(wrap, lab):
    pid_file = lab.scratch / "pid"
    script = f"sleep 600 & echo $! >{pid_file}; wait"
    wrapper = wrap("sh", "-c", script, options=["--timeout", "1s"])

    assert send_mail(wrapper.port, make_mail())[0] == 451

    command_line = Path(f"/proc/{pid_file.read_text().strip()}/cmdline")
    wait_until(lambda: not command_line.exists() or not command_line.read_bytes(), "its end")
    assert "timed out" in wrapper.stderr


def test_the_back_ends_refusal_is_not_the_filters(wrap, sink):
    sink.scripts["dot"] = "552 5.3.4 Too big"

    code, text = send_mail(wrap("cat").port, make_mail())

    assert code == 451 and "Too big" in text


def test_jobs_are_limited(wrap, sink, lab):
    lock = lab.scratch / "lock"
    wrapper = wrap("sh", "-c", f"mkdir {lock} && cat && rmdir {lock}", options=["--jobs", 1])

    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda _: send_mail(wrapper.port, make_mail()), range(30)))

    assert {code for code, _ in replies} == {250}
    assert len({d.data for d in sink.received}) == 30
    wrapper.stop()


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("--listen 127.0.0.1:1 -- cat", "needs --listen and --to"),
        ("--listen nowhere --to 127.0.0.1:2 -- cat", "--listen"),
        ("--listen 127.0.0.1:1 --to localhost:1 -- cat", "round for ever"),
        ("--listen 127.0.0.1:1 --to 127.0.0.1:2 -- no-such-filter", "no-such-filter"),
        ("--listen 127.0.0.1:1 --to 127.0.0.1:2 --timeout 5 -- cat", '"5"'),
        ("--listen 127.0.0.1:1 --to 127.0.0.1:2", "COMMAND"),
    ],
)
def test_bad_usage(lab, args, said):
    assert said in lab.run("wrap", *args.split(), expect=2).stderr
