"""The overall summary: the sentences of the notes that between them cover most of what the notes keep returning to."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from .wording import sentences_of, stems_of, words_of

MOST_WORDS = 149
_FOLLOWS_ON = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|That|These|Then|But|However|Instead|Also)\b")
_COVERED = 0.5  # What a word is still worth once a chosen sentence has it.
_OVERHEAD = 4  # In words a sentence. Without it, scraps win.


def condensed(notes: Sequence[str], against: Iterable[str], names: set[str], words: int) -> str:
    """Whole sentences of `notes`, in order and within `words`. A word counts by how many texts of `against` have it."""
    counts = Counter(stem for text in against for stem in set(stems_of(text, names)))
    weights = {stem: math.log1p(count) for stem, count in counts.items()}
    units = list(dict.fromkeys(unit for note in reversed(notes) for unit in reversed(_units(note))))[::-1]
    sizes = [len(unit.split()) for unit in units]
    costs = [size + _OVERHEAD + sum(map(names.__contains__, words_of(u))) for u, size in zip(units, sizes, strict=True)]
    # Latest first, so that of two sentences that are worth the same, the one that may have overruled the other wins.
    left = {index: dict.fromkeys(stems_of(units[index], names)) for index in reversed(range(len(units)))}
    chosen, room = [], max(words, min(sizes, default=0))
    while left := {index: stems for index, stems in left.items() if sizes[index] <= room}:
        best = max(left, key=lambda index: sum(weights.get(stem, 0) for stem in left[index]) / costs[index])
        for stem in left.pop(best):
            weights[stem] = weights.get(stem, 0) * _COVERED
        chosen.append(best)
        room -= sizes[best]
    said = " ".join(units[index] for index in sorted(chosen)).split()
    return " ".join(said if len(said) <= MOST_WORDS else [*said[: MOST_WORDS - 1], "[…]"])


def _units(note: str) -> list[str]:
    """Sentences, each with those after it that make no sense without it."""
    units: list[str] = []
    for sentence in sentences_of(note):
        if units and _FOLLOWS_ON.match(sentence):
            units[-1] += f" {sentence}"
        else:
            units.append(sentence)
    return units
