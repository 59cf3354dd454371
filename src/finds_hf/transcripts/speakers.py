"""Keeping namesakes apart, and giving speakers the names that the user asks for."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from finds_hf.tokenization.turns import Turn, clean, speakers_of

_SPEAKERS_LISTED = 30


class Accounts:
    """Names for an export's accounts. A second account called Sam becomes `Sam (2)`."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str], str] = {}
        self._namesakes: Counter[str] = Counter()

    def name(self, account: str, shown: str) -> str:
        if (account, shown) not in self._names:
            name = clean(shown)
            self._namesakes[name] += 1
            self._names[account, shown] = name if self._namesakes[name] == 1 else f"{name} ({self._namesakes[name]})"
        return self._names[account, shown]


def rename_speakers(turns: Sequence[Turn], names: Mapping[str, str]) -> list[Turn]:
    """`turns` with each label in `names` replaced, as a speaker and where the text mentions it."""
    speakers = list(dict.fromkeys(turn.speaker for turn in turns))
    renamed = {_find_speaker(label, speakers): clean(name) for label, name in names.items()}
    # Longer names come first and map to themselves, so renaming Ann leaves Ann Lee alone.
    labels = [speaker for speaker in speakers_of(turns) if any(label in speaker for label in renamed if label)]
    patterns = [_mention(label) for label in sorted(labels, key=len, reverse=True)]
    mention = re.compile("|".join(patterns) or "(?!)")

    def rename(match: re.Match[str]) -> str:
        return renamed.get(match[0], match[0])

    return [Turn(renamed.get(speaker, speaker), mention.sub(rename, text), time) for speaker, text, time in turns]


def _find_speaker(label: str, speakers: Sequence[str]) -> str:
    label = clean(label)
    matches = [label] if label in speakers else [name for name in speakers if name.casefold() == label.casefold()]
    if len(matches) != 1:
        listed = ", ".join(map(repr, speakers[:_SPEAKERS_LISTED])) + (" and more" * (len(speakers) > _SPEAKERS_LISTED))
        raise ValueError(f"No speaker is called {label!r}; the speakers are {listed}. Give --speaker one of those.")
    return matches[0]


def _mention(label: str) -> str:
    # "A", "2" and "user" are also ordinary words, so only "@user" mentions them.
    ordinary = re.fullmatch(r"[A-Z]|[0-9]{1,6}|[a-z]+", label)
    return ("(?<=@)" if ordinary else r"(?<!\w)") + re.escape(label) + r"(?!\w)"
