"""A long conversation as balanced runs of turns that end where the topic changes or the talk pauses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from .pauses import pause_strengths
from .turns import Turn
from .wording import any_of, parts_of, stems_of

_SHARE = 0.6  # Of the window, for the usual section. The rest is room to move a cut to the end of a topic.
_BATCH = 256  # Turns tokenized at once.
_REACH = 0.5  # How far apart two mentions may be and still be one topic, in sections.
_BALANCE = 3.0  # The cost of a section half or one and a half times the usual size is a quarter of this.
_NEW_TOPIC = re.compile(
    any_of(r"""
    next (?:item|topic|point|thing|up|presentation), mov(?:e|ing) on, on to, item (?:\d+|two|three|four|five|six),
    (?:another|last|other|different|second|third) (?:thing|topic|item|subject), any other business, by the way, btw
    """),
    re.IGNORECASE,
)


class Piece(NamedTuple):
    """A turn, or part of a huge one. `number` is the turn's place in the transcript."""

    number: int
    turn: Turn
    tokens: int


def split_sections(turns: Iterable[tuple[int, Turn]], tokenizer: Any) -> list[list[Piece]]:
    """Sections that fit the window, unless one speaker's label does not."""
    usual, most = _SHARE * tokenizer.model_max_length, tokenizer.model_max_length - 1
    pieces = list(_pieces(iter(turns), tokenizer, most))
    if not pieces:
        return []
    edges = np.cumsum([0, *(piece.tokens for piece in pieces)])
    size = edges[-1] / max(round(edges[-1] / usual), -(-edges[-1] // most))
    cuts = _cheapest_cuts(edges, _cut_costs(pieces, edges, tokenizer.lexicon, _REACH * size), size, most)
    return [pieces[start:end] for start, end in pairwise(cuts)]


def _pieces(turns: Iterator[tuple[int, Turn]], tokenizer: Any, most: int) -> Iterator[Piece]:
    while batch := list(islice(turns, _BATCH)):
        counts = tokenizer.count_tokens([turn._replace(text=turn.text[: 20 * most]) for _, turn in batch])
        for (number, turn), tokens in zip(batch, counts, strict=True):
            if tokens <= most and len(turn.text) <= 20 * most:
                yield Piece(number, turn, tokens)
            else:
                for text in parts_of(turn.text, most // 4):  # A character is at most four tokens.
                    part = turn._replace(text=text)
                    yield Piece(number, part, tokenizer.count_tokens([part])[0])


def _cut_costs(pieces: Sequence[Piece], edges: np.ndarray, lexicon: Any, reach: float) -> np.ndarray:
    """The cost of a cut before each piece: 1 in the middle of a topic, and near 0 between two."""
    turns = [piece.turn for piece in pieces]
    chains = _crossing((set(stems_of(turn.text)) for turn in turns), edges, reach)
    batches = (lexicon.turn_concepts(turns[start : start + _BATCH]) for start in range(0, len(turns), _BATCH))
    topics = _crossing((concepts for batch in batches for concepts in batch), edges, reach)
    costs = (chains + topics) / 2 - 1.5 * pause_strengths([turn.time for turn in turns])
    costs -= [0.3 * bool(_NEW_TOPIC.search(turn.text[:80])) for turn in turns]
    costs[1:] += [
        0.5 * turn.text.endswith("?") + 0.3 * (turn.text[-1] not in ".?!") * (turn.speaker == after.speaker)
        for turn, after in pairwise(turns)
    ]
    return costs


def _crossing(features: Iterable[set[Any]], edges: np.ndarray, reach: float) -> np.ndarray:
    """Before each piece, the links from a word or concept to its next mention, against the average thereabouts."""
    places = edges.tolist()
    last: dict[Any, int] = {}
    change = [0.0] * len(places)
    for index, own in enumerate(features):
        for feature in own:
            before = last.get(feature)
            if before is not None and (weight := 1 - (places[index] - places[before + 1]) / reach) > 0:
                change[before + 1] += weight
                change[index + 1] -= weight
            last[feature] = index
    crossing = np.cumsum(change)[:-1]
    totals = np.cumsum([0, *crossing])
    low, high = (np.searchsorted(edges[:-1], edges[:-1] + side * 2 * reach) for side in (-1, 1))
    return (crossing + 0.5) / ((totals[high] - totals[low]) / (high - low) + 0.5)


def _cheapest_cuts(edges: np.ndarray, costs: np.ndarray, size: float, most: int) -> list[int]:
    """The shortest path from the first edge to the last, where a step pays for its cut and for its odd size."""
    best, came_from = np.zeros(len(edges)), np.zeros(len(edges), dtype=int)
    earliest = np.searchsorted(edges, edges - most)
    for end in range(1, len(edges)):
        starts = slice(min(earliest[end], end - 1), end)
        paths = best[starts] + costs[starts] + _BALANCE * ((edges[end] - edges[starts]) / size - 1) ** 2
        best[end], came_from[end] = paths.min(), starts.start + paths.argmin()
    cuts = [len(edges) - 1]
    while cuts[-1]:
        cuts.append(int(came_from[cuts[-1]]))
    return cuts[::-1]
