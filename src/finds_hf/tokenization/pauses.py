"""How long a conversation paused before each turn, from times written in any of the usual ways."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_DAY = 86_400.0
_NUMBER = re.compile(r"\d{1,14}(?:\.\d+)?")
_DATE = re.compile(r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}|\b[^\W\d_]{3,9}\.? \d{1,2}(?![\d:.])|\b\d{1,2} [^\W\d_]{3,9}")
_CLOCK = re.compile(r"(\d{1,3})[:.h](\d{1,2})(?:[:.](\d{1,2}))?")
_OFFSET = re.compile(r"(\d{1,3}):(\d{1,2})(?::(\d{1,2}))?(?:[.,]\d+)?")
_HALF_DAY = re.compile(r"(?<![a-z])([ap])\.? ?m\b", re.IGNORECASE)


def pause_strengths(times: Sequence[str | None]) -> np.ndarray:
    """For each time, 0 to 1: 0 up to ten times the usual gap since the time before, and 1 from a thousand times."""
    moments = [_moment(time) if time else None for time in times]
    gaps = np.array([0.0, *(_gap(*pair) for pair in pairwise(moments))])
    if not gaps.any():
        return gaps
    usual = min(float(np.median(gaps[gaps > 0])), 60.0)
    return np.clip((np.log10(np.maximum(gaps / usual, 1)) - 1) / 2, 0, 1)


def _moment(time: str) -> tuple[str, float] | None:
    """A date as written, and seconds. Dates are only ever compared, so the order of day and month never matters."""
    if _NUMBER.fullmatch(time):
        return "", float(time) / (1000 if float(time) > 1e11 else 1)
    if offset := _OFFSET.fullmatch(time):  # Whether 12:30 is minutes or hours, gaps keep their proportions.
        return "", sum(int(part) * 60**place for place, part in enumerate(filter(None, offset.groups()[::-1])))
    date = match[0] if (match := _DATE.search(time)) else ""
    if not (clock := _CLOCK.search(time.replace(date, " ", 1) if date else time)):
        return (date, 0) if date else None
    hours, minutes, seconds = (int(part or 0) for part in clock.groups())
    if half := _HALF_DAY.search(time):
        hours = hours % 12 + 12 * (half[1] in "pP")
    return date, 3600 * hours + 60 * minutes + seconds


def _gap(before: tuple[str, float] | None, after: tuple[str, float] | None) -> float:
    if before is None or after is None:
        return 0.0
    return max(after[1] - before[1] + _DAY * (after[0] != before[0]), 0.0)
