"""How one conversation is read: which passages the model summarizes, and how their notes become the result."""

from collections.abc import Callable, Sequence
from typing import Any

from .passages import Passage
from .turns import Dialogue, as_turns, speakers_of

LENGTHS = ("short", "medium", "long")


class ReadingPlan:
    def __init__(self, tokenizer: Any, dialogue: Dialogue, last: int | None = None, length: str = "medium") -> None:
        self.turns = as_turns(dialogue)
        if not any(turn.text for turn in self.turns):
            raise ValueError("The dialogue is empty. Give at least one `Name: text` line.")
        turns, stand_ins = tokenizer.with_stand_ins(self.turns)
        self.passages = [Passage(turns, range(len(turns)), stand_ins)]

    def result(self, notes: Sequence[str], write: Callable[[Sequence[Passage]], list[str]]) -> dict[str, Any]:
        """`notes` are the passages' summaries; `write` summarizes further passages."""
        return {
            "summary": notes[0],
            "speakers": speakers_of(self.turns),
            "sections": [{"first_turn": 0, "last_turn": len(self.turns) - 1, "summary": notes[0]}],
            "decisions": [],
            "action_items": [],
        }
