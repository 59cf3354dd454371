"""The breakdowns as one figure, after the paper's figures 3 and 4."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from finds_hf.evaluation.report import Report

_MARKERS = "osD^vPX"


def plot_breakdowns(report: Report) -> Figure:
    """ROUGE-1 F against speakers and against turns: a line a system, with 95% intervals."""
    breakdown = report["breakdown"]
    figure = Figure(figsize=(11, 4.5), dpi=150, layout="constrained")
    panels = figure.subplots(1, 2, sharey=True, width_ratios=[2, 3])
    for axes, count in zip(panels, ("speakers", "turns"), strict=True):
        _draw(axes, breakdown[count])
        axes.set_xlabel(f"Number of {count}")
    panels[0].set_ylabel(f"ROUGE-1 F ({breakdown['protocol']}), 95% interval")
    names = [system["name"] for system in report["systems"]]
    legend = figure.legend(panels[0].containers, names, loc="outside upper center", ncols=3, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)  # A file's name may hold dollar signs.
    return figure


def _draw(axes: Any, groups: list[dict[str, Any]]) -> None:
    # [systems, 3, groups]
    scores = np.array([[[s["mean"], s["low"], s["high"]] for s in g["scores"]] for g in groups]).transpose(1, 2, 0)
    places = np.arange(len(groups))
    for index, (mean, low, high) in enumerate(scores):
        offset = 0.3 * ((index + 0.5) / len(scores) - 0.5)  # Side by side, so that the bars do not hide each other.
        bars = np.abs([mean - low, high - mean])
        axes.errorbar(places + offset, mean, bars, marker=_MARKERS[index % len(_MARKERS)], capsize=2, elinewidth=0.8)
    axes.set_xticks(places, [f"{group['group']}\nn={group['examples']}" for group in groups])
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
