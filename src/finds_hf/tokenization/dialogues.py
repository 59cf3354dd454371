"""The forms in which callers give a dialogue, or several."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .turn_lines import parse_turns
from .turn_records import turn_of
from .turns import Turn

# `Name: text` lines, or turns given as `Turn`s, (speaker, text) pairs or mappings with those keys or role and content.
Dialogue = str | Sequence[Turn | Sequence[str] | Mapping[str, Any]]


def as_turns(dialogue: Dialogue) -> list[Turn]:
    """Any form of one dialogue as turns of `clean` text. Messages with a system or tool role are left out."""
    if isinstance(dialogue, str):
        return parse_turns(dialogue)
    items = _as_list(dialogue)
    if all(isinstance(item, str) for item in items):
        return parse_turns("\n".join(items))
    turns = []
    for index, item in enumerate(items):
        try:
            if turn := turn_of(item):
                turns.append(turn)
        except ValueError as error:
            raise ValueError(f"Turn {index} {error}") from None
    return turns


def as_batch(dialogues: Dialogue | Sequence[Dialogue]) -> tuple[list[Any], bool]:
    """A list of dialogues, and whether the caller gave several. A list of strings is several dialogues."""
    if isinstance(dialogues, str):
        return [dialogues], False
    items = _as_list(dialogues)
    if items and (isinstance(items[0], Mapping | Turn) or _is_pair(items[0])):
        return [items], False
    return items, True


def _as_list(items: Any) -> list[Any]:
    if isinstance(items, Mapping | bytes | Turn) or not isinstance(items, Iterable):
        raise ValueError(f"A dialogue is a string of `Name: text` lines or a list of turns, not {reprlib.repr(items)}.")
    return list(items)


def _is_pair(item: Any) -> bool:
    if not isinstance(item, tuple | list) or len(item) not in (2, 3):
        return False
    return ": " not in item[0] if isinstance(item[0], str) else isinstance(item[0], int | None)
