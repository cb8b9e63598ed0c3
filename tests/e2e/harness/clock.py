"""The time that a lab's commands see, set through libfaketime."""

import time
from datetime import UTC, datetime
from pathlib import Path


class Clock:
    """Real until first changed. Commands started after that follow each later change at once."""

    def __init__(self, file):
        self._file = file
        self._offset = 0
        self._speed = None

    def set(self, when):
        """Moves the calendar to "2026-03-09 14:00" (UTC), from where it goes on ticking."""
        moment = datetime.fromisoformat(when).replace(tzinfo=UTC)
        self._offset = moment.timestamp() - time.time()
        self._write()

    def advance(self, seconds):
        self._offset += seconds
        self._write()

    def speed_up(self, factor):
        """Makes time pass faster from the start of each command. From now on the steady clock,
        which times deadlines, is faked too, so that it also follows advance()."""
        self._speed = factor
        self._write()

    def _write(self):
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._offset:+.3f} x{self._speed or 1}\n")
        draft.replace(self._file)

    def libraries(self):
        if not self._file.exists():
            return []
        found = list(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
        assert found, "install the package libfaketime"
        return found[:1]

    def environment(self):
        return {
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "0" if self._speed else "1",
            "NO_FAKE_STAT": "1",
        }
