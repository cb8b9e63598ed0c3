"""A lab in a temporary folder, and the built program run on it."""

import itertools
import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from labkit.net import address, free_port, is_listening, wait_until
from labkit.settings import libconfig

from .clock import Clock

SOURCE = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("SPAMLAB", SOURCE / "build/spamlab")).resolve()
SANITIZER_EXIT = 99
PATIENCE = 120  # seconds after which a command counts as hung


def check_health(stderr):
    signs = ("ERROR: AddressSanitizer", "ERROR: LeakSanitizer", "runtime error:", "-CRITICAL **")
    assert not any(sign in stderr for sign in signs), stderr


class Process:
    """A command that runs in the background."""

    def __init__(self, argv, output, **options):
        self._stdout, self._stderr = output.with_suffix(".out"), output.with_suffix(".err")
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.popen = subprocess.Popen(argv, stdout=stdout, stderr=stderr, **options)
        self.pid = self.popen.pid

    @property
    def stdout(self):
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self):
        return self._stderr.read_text(errors="replace")

    @property
    def running(self):
        return self.popen.poll() is None

    def wait_for(self, condition, what=""):
        """Like wait_until, but fails at once, with the command's messages, if that has ended."""

        def check():
            running, value = self.running, condition()
            assert value or running, f"exit {self.popen.returncode}: {self.stderr}"
            return value

        return wait_until(check, what)

    def wait(self, expect=0):
        """Waits for the end and checks the exit status, unless expect is None."""
        status = self.popen.wait(PATIENCE)
        check_health(self.stderr)
        assert expect in (None, status), f"exit {status}: {self.stderr}"
        return status

    def stop(self, expect=0):
        self.popen.send_signal(signal.SIGTERM)
        return self.wait(expect)

    def kill(self):
        self.popen.kill()
        return self.wait(None)


# For commands that thousands of tests repeat. The search for leaks is a fifth of their time, and
# the tests of import and list do it.
ROUTINE = {"LSAN_OPTIONS": "detect_leaks=0"}


class Lab:
    """A context manager. A crash or a sanitizer's report in any command fails the test."""

    def __init__(self, folder):
        self.path = Path(folder)
        self.scratch = self.path.with_name(self.path.name + ".files")
        self.path.mkdir(parents=True, exist_ok=True)
        self.scratch.mkdir(exist_ok=True)
        self.program = PROGRAM
        self.conf = self.path / "spamlab.conf"
        self.backend_port = free_port()
        self.backend = address(self.backend_port)
        self.clock = Clock(self.scratch / "clock")
        self.env = {}  # more environment for every command
        self.user = {}  # keywords for subprocess that make every command another user's
        self.preload = []  # libraries for LD_PRELOAD
        self._processes = []
        self._serials = itertools.count(1)
        self.configure()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.popen.kill()
        for process in self._processes:
            process.wait(None)

    def configure(self, products=(), feeds=(), **lab):
        """Writes spamlab.conf; keywords go into its lab group. Nothing listens at the default
        resolver, so that no test can reach the system's."""
        defaults = {
            "domain": "lab.test",
            "hostname": "mx.lab.test",
            "backend": [self.backend],
            "resolvers": [address(free_port())],
            "retry_delay": "50ms",
        }
        settings = {"lab": defaults | lab, "feeds": feeds or None, "products": products or None}
        self.conf.write_text(libconfig(settings))

    def write(self, name, content):
        """Makes a file outside the lab, and returns its path."""
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def import_mails(self, mails, category="ham", feed=None):
        """Imports each mail from a file of its own, and returns the paths: the mails' `source`."""
        batch = f"mail{next(self._serials)}"
        paths = [self.write(f"{batch}/{i:05}.eml", mail) for i, mail in enumerate(mails)]
        label = ["--category", category] if category else []
        options = ("--internal", "--feed", feed or "test", *label)
        self.run("import", *options, self.scratch / batch, env=ROUTINE)
        return [str(path) for path in paths]

    def run(self, *args, expect=0, env=None, **options):
        """Runs a command to its end, and checks its exit status unless expect is None.
        Other keywords go to subprocess.run."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options = {"timeout": PATIENCE, "cwd": self.scratch} | self.user | options
        done = subprocess.run(
            self._argv(args),
            env=self._environment(env),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            **options,
        )
        check_health(done.stderr)
        said = f"{args}: exit {done.returncode}\n{done.stderr}{done.stdout[:2000]}"
        assert 0 <= done.returncode < SANITIZER_EXIT and expect in (None, done.returncode), said
        return done

    def json(self, *args):
        return json.loads(self.run(*args, "--format", "json").stdout)

    def json_lines(self, *args, env=None):
        return [json.loads(line) for line in self.run(*args, env=env).stdout.splitlines()]

    def report(self, track, *args):
        """The products of a track's JSON report, by name."""
        return {
            product["name"]: product for product in self.json("report", track, *args)["products"]
        }

    def trials(self, *args):
        return self.json_lines("list", "--format", "json", *args, env=ROUTINE)

    def outcomes(self, product, *args):
        """The outcome of each of a product's trials, by the mail's source."""
        return {t["source"]: t["outcome"] for t in self.trials("--product", product, *args)}

    def spawn(self, *args, env=None, ports=(), **options):
        """Starts a command, and waits until it listens on the ports. It ends with the lab."""
        process = Process(
            self._argv(args),
            self.scratch / f"process{next(self._serials)}",
            env=self._environment(env),
            **{"stdin": subprocess.DEVNULL, "cwd": self.scratch} | self.user | options,
        )
        self._processes.append(process)
        process.wait_for(lambda: all(map(is_listening, ports)), f"listeners on {ports}")
        return process

    @contextmanager
    def piped(self, *args):
        """A command whose output goes into a pipe of one page, as to a pager that is left open."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "cwd": self.scratch}
        environment = self._environment(None)
        with subprocess.Popen(
            self._argv(args), env=environment, pipesize=4096, bufsize=0, **options
        ) as command:
            try:
                yield command
            finally:
                command.kill()

    def _argv(self, args):
        return [str(word) for word in (self.program, "-C", self.path, *args)]

    def _environment(self, more):
        inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        environment = inherited | {
            # A small quarantine saves the kernel many fresh pages.
            "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:verify_asan_link_order=0"
            ":quarantine_size_mb=4:malloc_context_size=8",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:print_stacktrace=1",
            "G_SLICE": "always-malloc",
            "TZ": "UTC",
        }
        if preload := self.preload + self.clock.libraries():
            environment["LD_PRELOAD"] = " ".join(map(str, preload))
        return environment | self.clock.environment() | self.env | (more or {})
