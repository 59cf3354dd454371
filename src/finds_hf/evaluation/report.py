"""Everything measured about one or more systems on the same examples, as plain data that JSON can hold."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from finds_hf.evaluation.breakdown import break_down
from finds_hf.evaluation.examples import Example
from finds_hf.evaluation.protocols import PROTOCOLS, STATISTICS, RougeScores, score_summaries
from finds_hf.evaluation.significance import Bootstrap

Report = dict[str, Any]


@dataclass(frozen=True)
class System:
    """A summary for each example and, for a model, the per-dialogue scores of `attribution`'s measures."""

    name: str
    summaries: list[str]
    attribution: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def empty(self) -> int:
        return sum(not text.strip() for text in self.summaries)


def build_report(
    examples: Sequence[Example],
    systems: Sequence[System],
    protocols: Sequence[str] = tuple(PROTOCOLS),
    bootstrap: Bootstrap | None = None,
) -> Report:
    """Later systems are compared with the first, and the breakdowns use the first protocol."""
    bootstrap = bootstrap or Bootstrap()
    references = [example.references for example in examples]
    scores = {name: [score_summaries(s.summaries, references, name) for s in systems] for name in protocols}
    rows = [_describe(system) for system in systems]
    for protocol, per_system in scores.items():
        for row, own in zip(rows, per_system, strict=True):
            row["rouge"][protocol] = _rouge(own, per_system[0], bootstrap)
    measured = [(row, system) for row, system in zip(rows, systems, strict=True) if system.attribution]
    for row, system in measured:
        row["attribution"] = _attribution(system, measured[0][1], bootstrap)
    details = f"data:{_digest(references)}|n:{len(examples)}|{bootstrap.signature}"
    report = {
        "examples": len(examples),
        "reference_words": _mean_words([text for texts in references for text in texts]),
        "signatures": {protocol: f"{per_system[0].signature}|{details}" for protocol, per_system in scores.items()},
        "systems": rows,
    }
    if all(example.turns for example in examples):
        rouge1 = np.column_stack([own.per_example() for own in scores[protocols[0]]])
        groups = break_down([example.turns for example in examples], rouge1, bootstrap)
        report["breakdown"] = {"protocol": protocols[0], "measure": "rouge1", **groups}
    return report


def _describe(system: System) -> dict[str, Any]:
    return {"name": system.name, "words": _mean_words(system.summaries), "empty": system.empty, "rouge": {}}


def _rouge(scores: RougeScores, baseline: RougeScores, bootstrap: Bootstrap) -> dict[str, Any]:
    measures = {}
    for index, measure in enumerate(scores.measures):
        estimates = bootstrap.estimates(scores.values[:, index])
        measures[measure] = {name: estimate._asdict() for name, estimate in zip(STATISTICS, estimates, strict=True)}
        if scores is not baseline:
            gain = bootstrap.compare(scores.per_example(measure), baseline.per_example(measure))
            measures[measure]["difference"] = gain._asdict()
    return measures


def _attribution(system: System, baseline: System, bootstrap: Bootstrap) -> dict[str, Any]:
    measures: dict[str, Any] = {}
    for measure, scores in system.attribution.items():
        if not (scored := np.isfinite(scores)).any():
            continue
        measures[measure] = {"examples": int(scored.sum()), **bootstrap.estimate(scores[scored])._asdict()}
        theirs = baseline.attribution[measure]
        if system is not baseline and (shared := scored & np.isfinite(theirs)).any():
            measures[measure]["difference"] = bootstrap.compare(scores[shared], theirs[shared])._asdict()
    return measures


def _mean_words(texts: Sequence[str]) -> float:
    return float(np.mean([len(text.split()) for text in texts]))


def _digest(references: Sequence[Sequence[str]]) -> str:
    """Tells whether two reports used the same references, whichever file format or order they came in."""
    words = sorted(sorted(text.split() for text in texts) for texts in references)
    return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:8]
