"""A turn of a conversation, and its text made clean."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Turn(NamedTuple):
    """One message. `speaker` is empty where the source names nobody; `time` is as the source wrote it."""

    speaker: str
    text: str
    time: str | None = None


TERMINAL_CODES = re.compile(r"\x1b\[[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)")
_INVISIBLE = re.compile(
    rf"{TERMINAL_CODES.pattern}|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    r"\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")


def clean(text: str) -> str:
    """`text` on one line, without control characters, direction marks, halves of emoji or runs of white space."""
    if not text.isprintable() or "  " in text:
        text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))
    return text.strip()


def speakers_of(turns: Sequence[Turn]) -> list[str]:
    """The named speakers, in order of first appearance."""
    return list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker))
