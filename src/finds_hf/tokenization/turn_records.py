"""Turns given as pairs and mappings."""

import reprlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from .turns import Turn, clean

_SPEAKER_KEYS = (
    *("speaker", "speakername", "name", "author", "authorname", "sender", "sendername", "from", "displayname"),
    *("username", "user", "participant", "person", "who", "character", "role", "speakerlabel", "speakerid", "userid"),
)
_TEXT_KEYS = (
    *("text", "content", "message", "utterance", "messagetext", "body", "transcript", "transcription", "sentence"),
    *("msg", "comment", "speech", "dialogue", "line", "parts", "value"),
)
_TIME_KEYS = ("time", "timestamp", "datetime", "start", "starttime", "date", "createdat", "sentat", "ts")
_SILENT_ROLES = frozenset({"system", "developer", "tool", "function"})


class Fields(NamedTuple):
    """Which of a mapping's keys hold a turn's parts, best first."""

    speaker: tuple[str, ...]
    text: tuple[str, ...]
    time: tuple[str, ...]
    role: str | None


@lru_cache(maxsize=256)
def fields_of(keys: tuple[Any, ...]) -> Fields:
    spelled = {"".join(filter(str.isalnum, str(key))).lower(): key for key in reversed(keys)}
    speaker, text, time = (
        tuple(spelled[name] for name in names if name in spelled) for names in (_SPEAKER_KEYS, _TEXT_KEYS, _TIME_KEYS)
    )
    # Only in a chat model's messages is "developer" not someone's job.
    role = spelled.get("role") if "content" in spelled else spelled.get("from") if "value" in spelled else None
    return Fields(speaker, text, time, None if "speaker" in spelled else role)


def turn_of(item: Any) -> Turn | None:
    """A pair or mapping as a turn, or None for a system or tool message. An error's subject is the item."""
    if isinstance(item, tuple | list) and len(item) in (2, 3):
        speaker, text, time = (*item, None)[:3]
    elif isinstance(item, Mapping):
        fields = fields_of(tuple(item))
        if not fields.text:
            if "tool_calls" in item:
                return None
            raise ValueError(f"has no `text` or `content`; its keys are {reprlib.repr(list(item))}.")
        if fields.role and str(item[fields.role]).strip().lower() in _SILENT_ROLES:
            return None
        speaker, text, time = _first(item, fields.speaker), item[fields.text[0]], _first(item, fields.time)
        if isinstance(speaker, Mapping):
            speaker = _first(speaker, fields_of(tuple(speaker)).speaker)
        if isinstance(text, list):
            text = " ".join(map(_text_of_part, text))
        if fields.role and not text:  # A tool call, or an image alone.
            return None
    else:
        raise ValueError(f"is {reprlib.repr(item)}; give a (speaker, text) pair or a mapping with those keys.")
    return Turn(_scalar(speaker, "speaker"), _scalar(text, "text"), None if time is None else clean(str(time)))


def _first(item: Mapping[str, Any], keys: Sequence[str]) -> Any:
    for key in keys:
        if item[key] not in (None, ""):
            return item[key]
    return None


def _text_of_part(part: Any) -> str:
    return _scalar(part.get("text") if isinstance(part, Mapping) else part, "text")


def _scalar(value: Any, field: str) -> str:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, int | float | None):
        return "" if value is None or value != value else str(value)  # NaN is pandas' empty cell.
    raise ValueError(f"has {reprlib.repr(value)} for its {field}; give a string.")
