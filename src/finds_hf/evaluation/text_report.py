"""A report as aligned tables, for a terminal."""

from collections.abc import Iterator
from typing import Any

from finds_hf.evaluation.report import Report

_ATTRIBUTION = {
    "reference_preferred": "exchanged: reference preferred, %",
    "summaries_changed": "renamed: summaries changed, %",
    "participants_changed": "renamed: participants changed, %",
    "wording_changed": "renamed: 100 - ROUGE-L of the two",
    "rouge1_change": "renamed: change in ROUGE-1",
}
_DIFFERENCE = ["difference", "95% interval", "bootstrap p", "t-test p"]


def as_text(report: Report) -> str:
    return "\n\n".join(_sections(report))


def _sections(report: Report) -> Iterator[str]:
    systems = report["systems"]
    lengths = [[system["name"], f"{system['words']:.1f}"] for system in systems]
    lengths.append(["references", f"{report['reference_words']:.1f}"])
    yield _table(f"Examples: {report['examples']:,}", ["system", "mean words"], lengths)
    for protocol, signature in report["signatures"].items():
        yield f"{_rouge_table(systems, protocol)}\n{signature}"
    if breakdown := report.get("breakdown"):
        for count in ("speakers", "turns"):
            yield _table(
                f"ROUGE-1 F by number of {count} ({breakdown['protocol']}), with 95% intervals",
                [count, "examples", *(system["name"] for system in systems)],
                [_group_row(group) for group in breakdown[count]],
            )
    if models := [system for system in systems if "attribution" in system]:
        yield _attribution_table(models)


def _rouge_table(systems: list[dict[str, Any]], protocol: str) -> str:
    rows = []
    for measure in systems[0]["rouge"][protocol]:
        for system in systems:
            score = system["rouge"][protocol][measure]
            others = [f"{score[name]['mean']:.2f}" for name in ("precision", "recall")]
            label = measure.replace("rouge", "ROUGE-")
            rows.append([label, system["name"], *_estimate(score["f"]), *others, *_difference(score)])
    return _compared(protocol, ["F", "95% interval", "precision", "recall"], rows, systems)


def _attribution_table(models: list[dict[str, Any]]) -> str:
    rows = []
    for measure, label in _ATTRIBUTION.items():
        for model in models:
            if score := model["attribution"].get(measure):
                rows.append([label, model["name"], str(score["examples"]), *_estimate(score), *_difference(score)])
    return _compared("Who said it", ["examples", "mean", "95% interval"], rows, models)


def _compared(title: str, columns: list[str], rows: list[list[str]], systems: list[dict[str, Any]]) -> str:
    if len(systems) > 1:
        title, columns = f"{title}; differences are from {systems[0]['name']}", [*columns, *_DIFFERENCE]
    return _table(title, ["measure", "system", *columns], rows, labels=2)


def _group_row(group: dict[str, Any]) -> list[str]:
    return [group["group"], str(group["examples"]), *(" ".join(_estimate(score)) for score in group["scores"])]


def _estimate(score: dict[str, float], form: str = ".2f") -> list[str]:
    return [f"{score['mean']:{form}}", f"[{score['low']:{form}}, {score['high']:{form}}]"]


def _difference(score: dict[str, Any]) -> list[str]:
    if not (gain := score.get("difference")):
        return []
    return [*_estimate(gain, "+.2f"), _p_value(gain["bootstrap_p"]), _p_value(gain["t_test_p"])]


def _p_value(p: float | None) -> str:
    if p is None:
        return "-"
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _table(title: str, header: list[str], rows: list[list[str]], labels: int = 1) -> str:
    """The first `labels` columns are set left and the figures right. A row may stop short."""
    lines = [header, *rows]
    widths = [max(len(line[column]) for line in lines if column < len(line)) for column in range(len(header))]
    sides = "<" * labels + ">" * len(header)
    aligned = ("  ".join(f"{cell:{sides[i]}{widths[i]}}" for i, cell in enumerate(line)) for line in lines)
    return "\n".join([title, *aligned])
