"""What summarizing a dialogue gives. Turns count from 0."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Section:
    """A run of turns, both ends included, and its note."""

    first_turn: int
    last_turn: int
    summary: str


@dataclass(frozen=True)
class Quote:
    """A speaker's own words."""

    speaker: str
    turn: int
    text: str


@dataclass(frozen=True)
class Evidence:
    """A sentence and the turns that support it. `section` is None for a sentence of the overall summary."""

    sentence: str
    turns: list[int]
    section: int | None = None


@dataclass(frozen=True)
class Summary:
    text: str
    speakers: list[str]
    sections: list[Section]
    decisions: list[Quote] = field(default_factory=list)
    action_items: list[Quote] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)

    @classmethod
    def from_dict(cls, result: dict[str, Any]) -> "Summary":
        return cls(
            result["summary"],
            result["speakers"],
            [Section(**section) for section in result["sections"]],
            [Quote(**quote) for quote in result["decisions"]],
            [Quote(**quote) for quote in result["action_items"]],
            [Evidence(**evidence) for evidence in result.get("evidence", ())],
        )

    def to_dict(self) -> dict[str, Any]:
        """What `finds summarize --json` prints."""
        result = asdict(self)
        return {"summary": result.pop("text"), **{k: v for k, v in result.items() if v or k != "evidence"}}

    def __str__(self) -> str:
        return self.text
