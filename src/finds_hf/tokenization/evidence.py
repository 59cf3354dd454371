"""The turns behind each sentence of a summary: those that share its rarer words, in the passage it was written from.

The decoder's attention does no better (benchmarks/evidence.py), and would cost another pass of the model.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any, NamedTuple

from .passages import Passage
from .turns import Turn
from .wording import sentences_of

_MOST_TURNS = 4
_LEAST_SHARE = 0.3  # Of the best turn's score.
_STEM_LETTERS = 5
_QUOTABLE_TURNS = 100  # A quotation starts at the top of its section.

_QUOTATION = re.compile(r'(?:^|: |" )"(.+?)(?="(?: |$))')

Scores = Mapping[int, float]  # By turn number.


class Claim(NamedTuple):
    """A sentence, and the passages that it was written from. Words that were only quoted have none."""

    sentence: str
    passages: Sequence[Passage]
    section: int | None


class WordOverlap:
    def __init__(self, turns: Sequence[Turn]) -> None:
        self._stems = [_stems(f"{turn.speaker} {turn.text}") for turn in turns]

    def scores(self, claim: Claim) -> Scores:
        """Each word of the sentence is shared out among the turns that hold it. Short words count for less."""
        words = _stems(claim.sentence)
        shared = {n: sorted(words & self._stems[n]) for passage in claim.passages for n in passage.turn_numbers}
        holders = Counter(word for each in shared.values() for word in each)
        return {
            number: sum((_STEM_LETTERS if word.isdigit() else len(word)) / holders[word] for word in each)
            for number, each in shared.items()
        }


def find_evidence(plan: Any, result: Mapping[str, Any]) -> list[dict[str, Any]]:
    """An entry for each sentence of a plan's summary and, where it has several sections, of their notes."""
    overlap, evidence = WordOverlap(plan.turns), []
    for claim in claims_of(plan, result):
        if claim.passages:
            turns = best_turns(overlap.scores(claim))
        else:
            turns = _quoted_turns(claim, plan.turns, result["sections"])
        evidence.append({"sentence": claim.sentence, "turns": turns, "section": claim.section})
    return evidence


def claims_of(plan: Any, result: Mapping[str, Any]) -> Iterator[Claim]:
    texts: list[tuple[int | None, str, range]] = [(None, result["summary"], range(len(plan.turns)))]
    if len(result["sections"]) > 1:
        texts += [(number, section["summary"], _span(section)) for number, section in enumerate(result["sections"])]
    for section, text, span in texts:
        claims = [
            Claim(sentence, [each for each in plan.sources(sentence) if each.turn_numbers[0] in span], section)
            for sentence in sentences_of(text)
        ]
        if any(claim.passages for claim in claims):
            yield from claims
        elif text:
            yield Claim(text, [], section)


def ranked(scores: Scores) -> list[int]:
    return sorted(scores, key=lambda number: -scores[number])


def best_turns(scores: Scores) -> list[int]:
    """The best turn and those that come near it, in the transcript's order."""
    best = [number for number in ranked(scores)[:_MOST_TURNS] if scores[number]]
    return sorted(number for number in best if scores[number] >= _LEAST_SHARE * scores[best[0]])


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] if word.isalpha() else word for word in re.findall(r"\w+", text.lower())}


def _span(section: Mapping[str, Any]) -> range:
    return range(section["first_turn"], section["last_turn"] + 1)


def _quoted_turns(claim: Claim, turns: Sequence[Turn], sections: Sequence[Mapping[str, Any]]) -> list[int]:
    """The turn most like each quotation, which may have lost its fillers or its end."""
    homes = sections if claim.section is None else [sections[claim.section]]
    spoken = (n for home in homes if claim.sentence in home["summary"] for n in _span(home) if turns[n].text)
    left, cited = list(islice(spoken, _QUOTABLE_TURNS)), []
    for quotation in _QUOTATION.findall(claim.sentence)[: len(left)]:
        likeness = [SequenceMatcher(None, quotation, turns[n].text[: 2 * len(quotation)]).ratio() for n in left]
        cited.append(left.pop(likeness.index(max(likeness))))
    return sorted(cited)
