"""Progress reports on stderr, for calls that turn out to be long."""

import sys
import time

QUIET_SECONDS = 5.0


class Progress:
    """Prints a line whenever QUIET_SECONDS have passed since the start or the last line."""

    def __init__(self, name: str, enabled: bool) -> None:
        self._name, self._enabled = name, enabled
        self._start = self._last = time.monotonic()

    def report(self, status: str) -> None:
        now = time.monotonic()
        if self._enabled and now - self._last >= QUIET_SECONDS:
            self._last = now
            print(
                f"{self._name}: {status} ({now - self._start:.0f} s)", file=sys.stderr, flush=True
            )
