"""The ROUGE protocols as an `evaluate.Metric` that needs no network, and the Trainer's use of it."""

from collections.abc import Callable, Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

from finds_hf.evaluation.protocols import HEADLINE, STATISTICS, References, as_references, score_summaries
from finds_hf.evaluation.significance import Bootstrap

_USAGE = """
Args:
    predictions: a summary for each dialogue.
    references: for each dialogue, a summary or a list of them.
    protocol: "rouge_score" (the default), "pltrdy-1.0.0" or "pltrdy-1.0.1".
    resamples, seed: of the bootstrap.
Returns:
    From 0 to 100, for `rouge1` and each other measure: `rouge1` (F), `rouge1_precision`, `rouge1_recall` and
    `rouge1_interval` (95%, of F). And `signature`, which says how they were computed.
"""


class DialogueRouge(evaluate.Metric):
    """`DialogueRouge().compute(predictions=..., references=...)`, or `add_batch` first, as with any metric."""

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="ROUGE under a named protocol, with a signature and a seeded bootstrap interval.",
            citation="Lin 2004, ROUGE: A Package for Automatic Evaluation of Summaries",
            inputs_description=_USAGE,
            features=datasets.Features({"predictions": text, "references": datasets.List(text)}),
        )

    def add(self, *, prediction: str, reference: References) -> None:
        """Add one dialogue's prediction and its reference or references."""
        self.add_batch(predictions=[prediction], references=[reference])

    def add_batch(self, *, predictions: Sequence[str], references: Sequence[References]) -> None:
        """Add several. Dialogues may differ in their number of references."""
        super().add_batch(predictions=predictions, references=[as_references(texts) for texts in references])

    def _compute(
        self,
        predictions: list[str],
        references: list[list[str]],
        protocol: str = HEADLINE,
        resamples: int = Bootstrap.resamples,
        seed: int = Bootstrap.seed,
    ) -> dict[str, Any]:
        bootstrap = Bootstrap(resamples, seed)
        scores = score_summaries(predictions, references, protocol)
        result: dict[str, Any] = scores.means()
        for statistic in STATISTICS[1:]:
            result |= {f"{measure}_{statistic}": mean for measure, mean in scores.means(statistic).items()}
        for measure, f in zip(scores.measures, bootstrap.estimates(scores.values[..., 0]), strict=True):
            result[f"{measure}_interval"] = [f.low, f.high]
        return result | {"signature": f"{scores.signature}|{bootstrap.signature}"}


def rouge_for_trainer(tokenizer: Any, protocol: str = HEADLINE) -> Callable[[Any], dict[str, float]]:
    """A `compute_metrics` for `predict_with_generate=True`: each measure's F, and `gen_len`, the mean token count."""

    def text_ids(rows: np.ndarray) -> list[list[int]]:
        ignored = [-100, *tokenizer.all_special_ids]  # The Trainer pads predictions with -100 too.
        return [row[~np.isin(row, ignored)].tolist() for row in rows]

    def compute_metrics(evaluation: Any) -> dict[str, float]:
        generated = evaluation.predictions
        if isinstance(generated, tuple) or generated.ndim != 2:
            raise ValueError("ROUGE needs generated summaries, not logits: set predict_with_generate=True.")
        predicted, expected = text_ids(generated), text_ids(evaluation.label_ids)
        # In memory, because every process of a distributed run scores the gathered whole and would share a cache file.
        result = DialogueRouge(keep_in_memory=True).compute(
            predictions=[tokenizer.decode(ids) for ids in predicted],
            references=[tokenizer.decode(ids) for ids in expected],
            protocol=protocol,
        )
        scores = {name: value for name, value in result.items() if name.startswith("rouge") and "_" not in name}
        return scores | {"gen_len": float(np.mean([len(ids) for ids in predicted]))}

    return compute_metrics
