"""A row done with an earlier build as well, in step with this one.

The row runs a second time, on a thread of its own. Only one of the two works at any moment: they
change over after each round and each printed figure, so that a slow minute of the machine hits
both, and each earlier figure stands under today's."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Abandoned(BaseException):
    """Unwinds the earlier build's row when today's has ended."""


class Follower(threading.Thread):
    def __init__(self, name: str, build: Path, row: Callable[[], None]) -> None:
        super().__init__(name=name, daemon=True)
        self.data, self.row = build / "uninstalled-data", row
        self.may_go, self.has_stopped = threading.Semaphore(0), threading.Semaphore(0)
        self.todays: Any = None  # what today's build had at the same point of the row
        self.ended = self.abandoned = False

    def run(self) -> None:
        try:
            self.wait()
            self.row()
        except Abandoned:
            pass
        except Exception as error:
            print(f"  {self.name} cannot do this row: {type(error).__name__}: {error}", flush=True)
        finally:
            self.ended = True
            self.has_stopped.release()

    def wait(self) -> None:
        self.may_go.acquire()
        if self.abandoned:
            raise Abandoned

    def catch_up(self, todays: object) -> None:
        if self.ended:
            return
        own_data = os.environ["SPAMLAB_DATA"]
        self.todays, os.environ["SPAMLAB_DATA"] = todays, str(self.data)
        self.may_go.release()
        self.has_stopped.acquire()
        os.environ["SPAMLAB_DATA"] = own_data

    def lead(self, row: Callable[[], None]) -> None:
        """Does today's row, which the earlier one follows."""
        self.start()
        try:
            row()
            self.catch_up(None)
        finally:
            self.abandoned = True
            self.may_go.release()
            self.join()


def following() -> Follower | None:
    """Whether the caller works with the earlier build."""
    thread = threading.current_thread()
    return thread if isinstance(thread, Follower) else None


def change_over(todays: object = None) -> None:
    """Today's build lets the earlier one come as far, and tells it what it had here."""
    if follower := following():
        follower.has_stopped.release()
        follower.wait()
        return
    for thread in threading.enumerate():
        if isinstance(thread, Follower):
            thread.catch_up(todays)
