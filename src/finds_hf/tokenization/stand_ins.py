"""Ordinary first names in place of the speaker labels that BART copies badly, and the way back."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from .turns import Turn, speakers_of
from .word_lists import WORD_NAMES

_TITLE = r"(?:Mr|Mrs|Ms|Miss|Dr|Prof)\.? "
_PLAIN = re.compile(rf"(?:{_TITLE})?[A-Z][a-z]+|[A-Z][a-z]+ [A-Z][a-z]+|[A-Z]")
_NAME_PART = re.compile(r"[A-Za-zÀ-ž][A-Za-zÀ-ž'’-]+\.?|[A-Z]\.")


@dataclass(frozen=True)
class StandIns:
    """`names` maps labels to stand-ins, and `mentions` maps the ways of writing a label to the same stand-ins."""

    names: Mapping[str, str] = field(default_factory=dict)
    mentions: Mapping[str, str] = field(default_factory=dict)

    def apply(self, text: str) -> str:
        """`text` as the model sees it."""
        return _replace(text, self.mentions)

    def restore(self, text: str) -> str:
        """What the model wrote, with the labels as the transcript has them."""
        return _replace(text, {name: label for label, name in self.names.items()})


def use_stand_ins(turns: Sequence[Turn], names: Sequence[str]) -> tuple[list[Turn], StandIns]:
    """Give every awkward label a distinct stand-in: its own first name if it holds one, else one of `names`."""
    speakers = speakers_of(turns)
    first_names = {label: _first_name(label) for label in speakers}
    uses = Counter(first_names.values())
    awkward = [
        s for s in speakers if not _PLAIN.fullmatch(s) or (" " in s and first_names[s] and uses[first_names[s]] > 1)
    ]
    if not awkward:
        return list(turns), StandIns()
    text = "\n".join(chain(speakers, (turn.text for turn in turns)))
    unused = _unused_names(names, text.lower(), start=7 * len(turns))
    chosen, mentions = {}, {}
    for label in awkward:
        own = first_names[label]
        chosen[label] = own if own and uses[own] == 1 and own.lower() not in WORD_NAMES else next(unused)
        mentions[f"@{label}"] = chosen[label]
        if len(label) > 2 and not (label.isalpha() and label.islower()) and not (label.isdigit() and len(label) < 7):
            mentions[label] = chosen[label]
    stand_ins = StandIns(chosen, mentions)
    return [Turn(chosen.get(t.speaker, t.speaker), stand_ins.apply(t.text), t.time) for t in turns], stand_ins


def _first_name(label: str) -> str | None:
    """`Delphine` for `Okoro, Delphine (Guest)`; None for a label that is no person's name."""
    parts = re.sub(rf"\(.*|^{_TITLE}", "", label).split(",")[-1].split()
    if parts and all(map(_NAME_PART.fullmatch, parts)) and parts[0].isascii() and parts[0].isalpha():
        return parts[0].capitalize()
    return None


def _unused_names(names: Sequence[str], text: str, start: int) -> Iterator[str]:
    """Names that `text` lacks, from a place in the list that varies, so that no one name comes to mean a stand-in."""
    start %= len(names)
    for lap in count():
        for name in chain(names[start:], names[:start]):
            if (candidate := f"{name}{lap or ''}").lower() not in text:
                yield candidate


def _replace(text: str, replacements: Mapping[str, str]) -> str:
    present = sorted((old for old in replacements if old in text), key=len, reverse=True)
    if not present:
        return text
    pattern = "|".join(map(re.escape, present))
    return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", lambda match: replacements[match[0]], text)
