"""What someone who missed a meeting wants first, in the speakers' own words."""

from collections.abc import Sequence
from typing import Any

from .action_items import find_action_items
from .decisions import find_decisions
from .statements import Meeting, as_quote
from .turns import Turn


def find_commitments(turns: Sequence[Turn], first_turn: int = 0) -> dict[str, list[dict[str, Any]]]:
    """`decisions` and `action_items`, each with `speaker`, `turn` and a `text` that the turn holds verbatim."""
    meeting = Meeting(turns, first_turn)
    standing, overturned = find_decisions(meeting)
    return {
        "decisions": [as_quote(decision) for decision in standing],
        "action_items": [as_quote([task]) for task in find_action_items(meeting, overturned)],
    }
