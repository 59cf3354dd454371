"""What someone who missed a meeting wants first, in the speakers' own words."""

from collections.abc import Sequence
from typing import Any

from .action_items import find_action_items
from .decisions import find_decisions
from .statements import statements_of
from .turns import Turn


def find_commitments(turns: Sequence[Turn], first_turn: int = 0) -> dict[str, list[dict[str, Any]]]:
    """`decisions` and `action_items`, each with `speaker`, `turn` and a `text` that the turn holds verbatim."""
    statements = statements_of(turns, first_turn)
    return {"decisions": find_decisions(statements), "action_items": find_action_items(statements)}
