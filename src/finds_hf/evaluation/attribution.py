"""Who said it: two measures of the errors that ROUGE misses. Each scores only the dialogues it applies to.

Those depend on the data and the seed alone, so two models' scores pair up. One that a model cannot score is NaN.
"""

import random
import re
from collections.abc import Callable, Sequence

import numpy as np

from finds_hf.evaluation.examples import Example
from finds_hf.evaluation.exchange import misattribute, participants_named
from finds_hf.evaluation.protocols import score_summaries
from finds_hf.evaluation.renaming import Renaming
from finds_hf.tokenization.turns import Turn, speakers_of

Summarize = Callable[[list[list[Turn]]], list[str]]
LogLikelihood = Callable[[list[list[Turn]], list[str]], list[float]]

_GENDERED = re.compile(r"\b(?:s?he|him|his|hers?|himself|herself)\b", re.IGNORECASE)


def exchange_scores(examples: Sequence[Example], log_likelihood: LogLikelihood, seed: int = 0) -> dict[str, np.ndarray]:
    """100 where the reference is likelier than itself with two participants exchanged, 0 where less, 50 for a tie."""
    contrasts = [contrast for example in examples if (contrast := _contrast(example, seed))]
    if not contrasts:
        return {}
    dialogues, references, exchanged = map(list, zip(*contrasts, strict=True))
    margins = np.subtract(log_likelihood(dialogues, references), log_likelihood(dialogues, exchanged))
    return {"reference_preferred": 50 * (np.sign(margins) + 1)}


def renaming_scores(
    examples: Sequence[Example], summaries: Sequence[str], summarize: Summarize, seed: int = 0
) -> dict[str, np.ndarray]:
    """How far each summary moves when its dialogue's speakers are renamed. `summaries` are the model's own."""
    renamings: list[Renaming] = []
    before: list[str] = []
    references: list[list[str]] = []
    for example, summary in zip(examples, summaries, strict=True):
        renaming = Renaming(example.turns, example.references, _rng(example, seed))
        if renaming.names:  # Everything is compared under the new names, since each speaker has only one.
            renamings.append(renaming)
            before.append(renaming.apply(summary))
            references.append([renaming.apply(text) for text in example.references])
    if not renamings:
        return {}
    after = summarize([renaming.turns for renaming in renamings])
    return _changes(before, after, [renaming.speakers for renaming in renamings]) | {
        "rouge1_change": score_summaries(after, references).per_example()
        - score_summaries(before, references).per_example()
    }


def _changes(before: list[str], after: list[str], speakers: list[list[str]]) -> dict[str, np.ndarray]:
    # A name is often the only sign of gender, so "she" for "he" is no change.
    before, after = ([_GENDERED.sub("they", text) for text in texts] for texts in (before, after))
    changed = np.array([old != new for old, new in zip(before, after, strict=True)])
    recast = [
        participants_named(old, names) != participants_named(new, names)
        for old, new, names in zip(before, after, speakers, strict=True)
    ]
    return {
        "summaries_changed": 100.0 * changed,
        "participants_changed": 100.0 * np.array(recast),
        "wording_changed": changed * (100 - score_summaries(after, before).per_example("rougeL")),
    }


def _contrast(example: Example, seed: int) -> tuple[list[Turn], str, str] | None:
    for reference in example.references:
        if exchanged := misattribute(reference, speakers_of(example.turns), _rng(example, seed)):
            return example.turns, reference, exchanged
    return None


def _rng(example: Example, seed: int) -> random.Random:
    """Seeded by content, so that a dialogue is treated alike wherever it stands in the data."""
    return random.Random(f"{seed} {example.references[0]}")
