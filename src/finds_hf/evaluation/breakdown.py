"""Scores by number of speakers and by number of turns: the paper's figures 3 and 4."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from finds_hf.evaluation.significance import Bootstrap
from finds_hf.tokenization.turns import Turn, speakers_of

# The smallest count in each group.
SPEAKER_GROUPS = (0, 1, 2, 3, 4, 5)
TURN_GROUPS = (1, 6, 11, 16, 21, 26, 31, 101, 301)


def break_down(
    dialogues: Sequence[Sequence[Turn]], scores: np.ndarray, bootstrap: Bootstrap
) -> dict[str, list[dict[str, Any]]]:
    """Each group that has dialogues, with an estimate for each system. `scores` is [dialogues, systems]."""
    return {
        "speakers": _by_count([len(speakers_of(turns)) for turns in dialogues], SPEAKER_GROUPS, scores, bootstrap),
        "turns": _by_count([len(turns) for turns in dialogues], TURN_GROUPS, scores, bootstrap),
    }


def _by_count(
    counts: list[int], starts: tuple[int, ...], scores: np.ndarray, bootstrap: Bootstrap
) -> list[dict[str, Any]]:
    groups = np.digitize(counts, starts[1:])
    return [
        {
            "group": _label(starts, group),
            "examples": int(size),
            "scores": [estimate._asdict() for estimate in bootstrap.estimates(scores[groups == group])],
        }
        for group, size in zip(*np.unique(groups, return_counts=True), strict=True)
    ]


def _label(starts: tuple[int, ...], group: int) -> str:
    if group + 1 == len(starts):
        return f"{starts[group]}+"
    first, last = starts[group], starts[group + 1] - 1
    return str(first) if first == last else f"{first}-{last}"
