"""A server process with a temporary folder of its own."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from .net import wait_until


class Unavailable(Exception):
    """This machine or this user cannot run the server. The message says why."""


def find_program(name: str) -> str:
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    if path is None:
        raise Unavailable(f"{name} is not installed")
    return path


class Daemon:
    """A context manager: the server answers inside it, and is gone, with its folder, after it."""

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=f"spamlab-{type(self).__name__.lower()}-"))
        self.folder.chmod(0o755)  # started by root, a server goes on as a user of its own
        self._process: subprocess.Popen[bytes] | None = None
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self) -> list[str | Path]:
        """Writes the server's settings, and returns the command that runs it in the foreground."""
        raise NotImplementedError

    def is_ready(self) -> bool:
        raise NotImplementedError

    def start(self) -> None:
        """Also after stop(), on the same ports."""
        command = self.prepare()
        with (self.folder / "log").open("ab") as log:
            self._process = process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                start_new_session=True,
                umask=0o022,
            )
        wait_until(lambda: process.poll() is not None or self.is_ready(), str(command[0]), 180)
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} exited with {process.returncode}:\n{self.log()}")

    def stop(self) -> None:
        """Ends the whole process group, so that no worker is left."""
        if self._process is None:
            return
        process, self._process = self._process, None
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(3)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def write(self, name: str, text: str) -> Path:
        """Replaces a file in the folder in one step, so that the server never reads half of it."""
        path, draft = self.folder / name, self.folder / "draft"
        path.parent.mkdir(exist_ok=True)
        path.parent.chmod(0o755)
        draft.write_text(text)
        draft.chmod(0o644)
        return draft.replace(path)
