"""A data set's rows, a few at a time, and the line that each of them becomes."""

import hashlib
import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from finds_hf.tables import find_column, pick_column
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.training.data import DIALOGUE_COLUMNS, cell, column_names, numbered_rows

_ID_COLUMNS = ("id", "dialogue_id", "conversation_id", "fname", "uid")
_SPLIT = "test"
_USUAL_CHARACTERS = 2000  # A longer dialogue takes the room of several rows in a round.


class InputRow(NamedTuple):
    label: dict[str, Any]  # Its `row` number and, where the data has them, its `id`.
    dialogue: Any
    fault: str | None = None  # Why it could not be read.


@dataclass(frozen=True)
class DataSet:
    source: str
    dialogue_column: str
    id_column: str | None

    @classmethod
    def open(cls, source: str, dialogue_column: str | None = None, id_column: str | None = None) -> "DataSet":
        path = Path(source).expanduser()
        if source == "-" or (path.exists() and not path.is_file()):
            raise ValueError(f"{source} is not a file, and a data set is read more than once. Give a saved file.")
        names = column_names(row for _, row in numbered_rows(source, _SPLIT, on_bad_row=lambda number, cause: None))
        if not names:
            raise ValueError(f"{source} has no row that can be read. Give a JSON, JSONL, CSV, TSV or Parquet file.")
        dialogues = pick_column(names, dialogue_column, DIALOGUE_COLUMNS, "--dialogue-column")
        ids = pick_column(names, id_column, (), "--id-column") if id_column else find_column(names, _ID_COLUMNS)
        return cls(source, dialogues, ids)

    def __iter__(self) -> Iterator[InputRow]:
        """Every row in order, the unreadable ones too."""
        unread: deque[InputRow] = deque()

        def keep_place(number: int, cause: str) -> None:
            unread.append(InputRow(self._label(number, {}), None, cause))

        for number, row in numbered_rows(self.source, _SPLIT, keep_place):
            while unread:
                yield unread.popleft()
            yield InputRow(self._label(number, row), cell(row, self.dialogue_column))
        yield from unread

    def survey(self) -> tuple[int, str]:
        """The number of rows, and a digest of what is in them."""
        count, digest = 0, hashlib.sha256()
        for row in self:
            count += 1
            digest.update(json.dumps(row, default=str).encode())
        return count, digest.hexdigest()

    def _label(self, number: int, row: dict[str, Any]) -> dict[str, Any]:
        return {"row": number, "id": cell(row, self.id_column)} if self.id_column else {"row": number}


def rounds(rows: Iterable[InputRow], size: int) -> Iterator[list[InputRow]]:
    """Runs of `size` rows, or fewer where they are long, which bounds memory and what a kill can lose."""
    taken: list[InputRow] = []
    room = size
    for row in rows:
        taken.append(row)
        room -= 1 + len(str(row.dialogue)) // _USUAL_CHARACTERS
        if room <= 0:
            yield taken
            taken, room = [], size
    if taken:
        yield taken


def summarize_rows(
    rows: Sequence[InputRow], summarizer: Any, last: int | None = None, length: str = "medium", evidence: bool = False
) -> list[dict[str, Any]]:
    """A line for each row: its result or, with no summary, its `error`."""
    lines, plans = [], {}
    for place, row in enumerate(rows):
        fault = row.fault
        if fault is None:
            try:
                plans[place] = summarizer.tokenizer.reading_plans([as_turns(row.dialogue or "")], last, length)[0]
            except ValueError as error:
                fault = str(error)
        lines.append(row.label | ({} if fault is None else _failure(fault)))
    for place, result in zip(plans, _results(list(plans.values()), summarizer, evidence), strict=True):
        lines[place] |= result
    return lines


def _results(plans: list[Any], summarizer: Any, evidence: bool) -> list[dict[str, Any]]:
    """Where the model refuses a batch, its halves are tried, so that only the row at fault is lost."""
    try:
        return [summary.to_dict() for summary in summarizer.summarize_plans(plans, evidence=evidence)]
    except ValueError as error:
        if len(plans) <= 1:
            return [_failure(str(error)) for _ in plans]
    half = len(plans) // 2
    return _results(plans[:half], summarizer, evidence) + _results(plans[half:], summarizer, evidence)


def _failure(cause: str) -> dict[str, Any]:
    return {"summary": None, "error": cause}
