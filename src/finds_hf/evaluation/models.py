"""Run a model over the evaluation data."""

from functools import partial
from typing import TYPE_CHECKING, Any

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
    exchanged = exchange_preference(summarizer, examples, seed)
    return exchanged | renaming_scores(examples, summaries, lambda turns: summarize_all(summarizer, turns), seed)


def exchange_preference(summarizer: "Summarizer", examples: list[Example], seed: int = 0) -> dict[str, np.ndarray]:
    """The exchanged-participants measure alone, which generates nothing and so is quick."""
    return exchange_scores(examples, partial(_log_likelihood, summarizer), seed)


def _log_likelihood(summarizer: "Summarizer", dialogues: list[list[Turn]], summaries: list[str]) -> list[float]:
    """NaN where a text exceeds the model's window, since the part cut off could hold the answer."""
    rows = [
        row for row, pair in enumerate(zip(dialogues, summaries, strict=True)) if _fits(summarizer.tokenizer, *pair)
    ]
    scores = np.full(len(dialogues), np.nan)
    scores[rows] = summarizer.log_likelihood([dialogues[row] for row in rows], [summaries[row] for row in rows])
    return scores.tolist()


def _fits(tokenizer: Any, dialogue: list[Turn], summary: str) -> bool:
    turns, stand_ins = tokenizer.with_stand_ins(dialogue)
    target = tokenizer(text_target=stand_ins.apply(summary))["input_ids"]
    return max(sum(tokenizer.count_tokens(turns)) + 1, len(target)) <= tokenizer.model_max_length
