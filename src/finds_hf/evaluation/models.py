"""Run a model over the evaluation data."""

from typing import TYPE_CHECKING

import numpy as np

from finds_hf.evaluation.attribution import exchange_scores, renaming_scores
from finds_hf.evaluation.examples import Example
from finds_hf.tokenization.turns import Turn

if TYPE_CHECKING:
    from finds_hf.summarizer import Summarizer


def summarize_all(summarizer: "Summarizer", dialogues: list[list[Turn]]) -> list[str]:
    return [summary.text for summary in summarizer.summarize(dialogues, progress=True)]


def measure_attribution(
    summarizer: "Summarizer", examples: list[Example], summaries: list[str], seed: int = 0
) -> dict[str, np.ndarray]:
    """The per-dialogue scores of both attribution measures. `summaries` are the model's own, of `examples`."""
    exchanged = exchange_scores(examples, summarizer.log_likelihood, seed)
    return exchanged | renaming_scores(examples, summaries, lambda turns: summarize_all(summarizer, turns), seed)
