"""A dialogue as a list of turns, and the one parser of `Name: text` lines."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Turn(NamedTuple):
    """One message. `speaker` is empty where the source names nobody; `time` is as the source wrote it."""

    speaker: str
    text: str
    time: str | None = None


# `Name: text` lines, or turns given as `Turn`s, (speaker, text) pairs or mappings with those keys.
Dialogue = str | Sequence[Turn | Sequence[str] | Mapping[str, Any]]

_LINE = re.compile(r"([^:]{1,60}?)\s*:(?!//|\d)\s*(.*)")


def parse_turns(text: str) -> list[Turn]:
    """Read `Name: text` lines. A line with no name continues the turn before it."""
    turns: list[Turn] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if match := _LINE.fullmatch(line):
            turns.append(Turn(match[1], match[2]))
        elif turns:
            turns[-1] = turns[-1]._replace(text=f"{turns[-1].text} {line}")
        else:
            turns.append(Turn("", line))
    return turns


def as_turns(dialogue: Dialogue) -> list[Turn]:
    """Any form of one dialogue as turns, with runs of white space folded."""
    if isinstance(dialogue, str):
        turns = parse_turns(dialogue)
    else:
        turns = [Turn(t["speaker"], t["text"], t.get("time")) if isinstance(t, Mapping) else Turn(*t) for t in dialogue]
    return [Turn(" ".join(t.speaker.split()), " ".join(t.text.split()), t.time) for t in turns]


def as_batch(dialogues: Dialogue | Sequence[Dialogue]) -> tuple[list[Any], bool]:
    """A list of dialogues, and whether the caller gave several. A list of strings is several dialogues."""
    if isinstance(dialogues, str):
        return [dialogues], False
    items: list[Any] = list(dialogues)
    if items and (isinstance(items[0], Mapping) or _is_pair(items[0])):
        return [items], False
    return items, True


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) in (2, 3) and isinstance(item[0], str)


def speakers_of(turns: Sequence[Turn]) -> list[str]:
    """The named speakers, in order of first appearance."""
    return list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker))
