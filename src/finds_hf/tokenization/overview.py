"""The overall summary: the sentences of the notes that between them cover most of what the notes keep returning to."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from .word_lists import STOP_WORDS
from .wording import sentences_of, stems_of, words_of

MOST_WORDS = 149
_FOLLOWS_ON = re.compile(
    r"(?:It|Its|They|Their|He|His|She|Her|This|That|These|Then|Also)\b|.* (?:(?:dis)?agree[sd]?|refuse[sd]?)\.$"
)
_OVERTURNS = re.compile(r"(?:But|However|Instead|Unfortunately|In the end)\b")
_COVERED = 0.7  # What a word is still worth once a chosen sentence has it.
_SAME_NOTE = 0.7  # Likewise for a sentence once another of its note is chosen, so that no subject is crowded out.
_OVERHEAD = 10  # In words a sentence. Without it, scraps win.


def condensed(notes: Sequence[str], against: Iterable[str], names: set[str], words: int) -> str:
    """Whole sentences of `notes`, in order and within `words`. A word counts by how many texts of `against` have it."""
    names = names - STOP_WORDS  # The `A` of `Grad A` is no reason to shun an article.
    counts = Counter(stem for text in against for stem in set(stems_of(text, names)))
    weights = {stem: math.log1p(count) for stem, count in counts.items()}
    placed = [(number, unit) for number, note in enumerate(notes) for unit in _units(note)]
    owners, units = [number for number, _ in placed], [unit for _, unit in placed]
    sizes = [len(unit.split()) for unit in units]
    costs = [size + _OVERHEAD + sum(map(names.__contains__, words_of(u))) for u, size in zip(units, sizes, strict=True)]
    stems = [dict.fromkeys(stems_of(unit, names)) for unit in units]
    free = {n for n, unit in enumerate(units) if not (n and owners[n - 1] == owners[n] and _FOLLOWS_ON.match(unit))}
    shares = [1.0] * len(notes)
    chosen: dict[str, int] = {}
    room = max(words, min((sizes[index] for index in free), default=0))
    while fitting := [index for index in free if sizes[index] <= room and units[index] not in chosen]:
        # Of two that are worth the same, the later wins: it may have overruled the other.
        best = max(fitting, key=lambda n: (shares[owners[n]] * sum(weights.get(s, 0) for s in stems[n]) / costs[n], n))
        weights |= {stem: weights.get(stem, 0) * _COVERED for stem in stems[best]}
        shares[owners[best]] *= _SAME_NOTE
        chosen[units[best]], room = best, room - sizes[best]
        free.add(min(best + 1, len(units) - 1))  # "It needs new tiles" may now follow "The roof leaks".
    said = " ".join(units[index] for index in sorted(chosen.values())).split()
    return " ".join(said if len(said) <= MOST_WORDS else [*said[: MOST_WORDS - 1], "[…]"])


def _units(note: str) -> list[str]:
    """Sentences, each with any that follows and overturns it."""
    units: list[str] = []
    for sentence in sentences_of(note):
        if units and _OVERTURNS.match(sentence):
            units[-1] += f" {sentence}"
        else:
            units.append(sentence)
    return units
