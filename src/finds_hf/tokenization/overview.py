"""The overall summary: the sentences of the notes that between them cover most of what was talked about."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from .wording import stems_of


def word_weights(texts: Iterable[str], names: set[str]) -> dict[str, float]:
    """How much each content word matters to a conversation."""
    counts = Counter(stem for text in texts for stem in set(stems_of(text, names)))
    return {stem: math.log1p(count) for stem, count in counts.items()}


def choose_sentences(sentences: Sequence[str], weights: dict[str, float], words: int) -> list[str]:
    """Sentences of at most `words` words in all, in their own order."""
    left = {index: set(stems_of(text)) for index, text in enumerate(sentences)}
    sizes = [len(text.split()) for text in sentences]
    weights, chosen = dict(weights), []
    while left := {index: stems for index, stems in left.items() if sizes[index] <= words}:
        best = max(left, key=lambda index: sum(weights.get(stem, 0) for stem in left[index]) / sizes[index] ** 0.7)
        for stem in left.pop(best):
            weights[stem] = weights.get(stem, 0) / 3
        chosen.append(best)
        words -= sizes[best]
    return [sentences[index] for index in sorted(chosen)]
