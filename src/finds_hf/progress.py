"""How far a long job has come: a bar on a terminal, and lines in the log."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

logger = logging.getLogger(__name__)

_QUIET_SECONDS = 60  # The longest that a log goes without a line.


class Progress:
    def __init__(self, unit: str, total: int, done: int = 0) -> None:
        self.unit, self.total, self.done, self._done_before = unit, total, done, done
        self._started = self._last_line = time.monotonic()
        self._bar = tqdm(total=total, initial=done, unit=unit, leave=False, disable=None)

    def advance(self, count: int) -> None:
        self.done += count
        self._bar.update(count)
        if self._bar.disable and time.monotonic() - self._last_line > _QUIET_SECONDS:
            self.report()

    def report(self, news: str = "") -> None:
        self._last_line = time.monotonic()
        line = f"{self.unit.capitalize()} {self.done} of {self.total}"
        if self._done_before < self.done < self.total:
            pace = (self._last_line - self._started) / (self.done - self._done_before)
            line += f", {tqdm.format_interval(pace * (self.total - self.done))} left"
        with above_the_bar():
            logger.info("%s%s.", line, news and f": {news}")

    def close(self) -> None:
        self._bar.close()


@contextmanager
def above_the_bar() -> Iterator[None]:
    with tqdm.external_write_mode(file=sys.stderr):
        yield
