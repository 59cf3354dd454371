"""The evaluation data: each row's references and, where the data has them, its dialogue and id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from finds_hf.evaluation.protocols import folded
from finds_hf.tables import Row, find_column, pick_column
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.turns import Turn
from finds_hf.training.data import DIALOGUE_COLUMNS, SUMMARY_COLUMNS, source_rows

_REFERENCE_COLUMNS = (*SUMMARY_COLUMNS, "summaries", "references")
_NUMBERED = re.compile(r"(?:summary|reference)[ _.-]?\d+", re.IGNORECASE)


class Example(NamedTuple):
    references: list[str]
    turns: list[Turn]
    id: str | None = None


@dataclass(frozen=True)
class EvaluationData:
    """Every row, so that predictions line up, and the places of the ones to score among the first `taken`."""

    rows: list[Example]
    taken: int
    places: list[int]

    @property
    def examples(self) -> list[Example]:
        return [self.rows[place] for place in self.places]

    @property
    def left_out(self) -> list[int]:
        """The numbers, from 1, of the rows with an empty reference or dialogue."""
        return [place + 1 for place in sorted(set(range(self.taken)) - set(self.places))]


def read_data(
    source: str,
    dialogue_column: str | None = None,
    summary_columns: Sequence[str] = (),
    limit: int | None = None,
    needs_dialogues: bool = False,
) -> EvaluationData:
    """A file, or `ID[:SPLIT]` on the Hub, where the split is `test` unless given."""
    if limit is not None and limit < 1:
        raise ValueError(f"Give --limit a number of rows from 1 up, not {limit}.")
    table = list(source_rows(source, "test"))
    columns = list(dict.fromkeys(column for row in table for column in row))
    references, id_column = _reference_columns(columns, summary_columns), find_column(columns, ["id"])
    others = [column for column in columns if column not in references]
    dialogue = find_column(others, DIALOGUE_COLUMNS)
    if dialogue_column or needs_dialogues:
        dialogue = pick_column(others or columns, dialogue_column, DIALOGUE_COLUMNS, "--dialogue-column")
    rows = []
    for number, row in enumerate(table, 1):
        try:
            turns = as_turns(row.get(dialogue) or "") if dialogue else []
            rows.append(Example(_references(row, references), turns, id_of(row, id_column)))
        except ValueError as error:
            raise ValueError(f"{source}, row {number}: {error}") from error
    taken = rows[:limit]
    places = [p for p, row in enumerate(taken) if row.references and (not dialogue or any(t.text for t in row.turns))]
    if not places:
        raise ValueError(f"{source} has no row with both a dialogue and a summary. Check the file and its columns.")
    return EvaluationData(rows, len(taken), places)


def id_of(row: Row, column: str | None) -> str | None:
    """As text, since one file may write 7 where another writes "7", or 7.0 after a pass through pandas."""
    value = row.get(column) if column else None
    return None if value is None else re.sub(r"^(\d+)\.0$", r"\1", str(value).strip()) or None


def _reference_columns(columns: list[str], wanted: Sequence[str]) -> list[str]:
    if wanted:
        return [pick_column(columns, name, (), "--summary-column") for name in wanted]
    numbered = [column for column in columns if _NUMBERED.fullmatch(column.strip())]  # As in DialogSum's test file.
    if numbered and not find_column(columns, _REFERENCE_COLUMNS):
        return numbered
    return [pick_column(columns, None, _REFERENCE_COLUMNS, "--summary-column"), *numbered]


def _references(row: Row, columns: list[str]) -> list[str]:
    texts: list[Any] = []
    for cell in map(row.get, columns):
        texts += cell if isinstance(cell, list) else [cell]
    return [text for value in texts if value is not None and (text := folded(value, "a summary"))]
