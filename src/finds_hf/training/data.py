"""Dialogues with their summaries, from a local file or a Hub data set."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from finds_hf.tables import BadRowHandler, Row, pick_column, read_numbered_rows
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.turns import Turn

DIALOGUE_COLUMNS = ("dialogue", "dialog", "conversation", "transcript", "chat", "messages", "turns", "text", "source")
SUMMARY_COLUMNS = ("summary", "reference", "target", "abstract", "highlights")

_HUB_DATA_SET = re.compile(r"(?P<id>[\w-][\w.-]*/[\w.-]+)(?::(?:(?P<config>[\w.-]+):)?(?P<split>[\w\[\]%:+.-]+))?")
_FILE_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".parquet"}
_ROWS_THAT_NAME_COLUMNS = 100  # A JSON row may leave out a field that is empty.


class Pair(NamedTuple):
    turns: list[Turn]
    summary: str


def is_hub_data_set(source: str) -> bool:
    path = Path(source)
    return bool(_HUB_DATA_SET.fullmatch(source)) and not path.exists() and path.suffix.lower() not in _FILE_SUFFIXES


def numbered_rows(source: str, split: str, on_bad_row: BadRowHandler | None = None) -> Iterator[tuple[int, Row]]:
    """The rows of a file, or of `ID[[:CONFIG]:SPLIT]` on the Hub, where `split` is the default."""
    name = _HUB_DATA_SET.fullmatch(source)
    if not name or not is_hub_data_set(source):
        return read_numbered_rows(Path(source).expanduser(), on_bad_row)
    from datasets import load_dataset
    from datasets.exceptions import DatasetsError

    try:
        return enumerate(load_dataset(name["id"], name["config"], split=name["split"] or split), 1)
    except (OSError, ValueError, RuntimeError, DatasetsError) as error:
        raise ValueError(f"{source} is neither a file nor a data set that the Hub will give: {error}") from error


def source_rows(source: str, split: str) -> Iterator[Row]:
    return (row for _, row in numbered_rows(source, split))


def column_names(rows: Iterable[Row]) -> list[str]:
    """Takes only the first rows."""
    return list(dict.fromkeys(chain.from_iterable(islice(rows, _ROWS_THAT_NAME_COLUMNS))))


def cell(row: Row, column: str | None) -> Any:
    """None for a cell that is missing, or NaN as pandas leaves it."""
    value = None if column is None else row.get(column)
    return None if isinstance(value, float) and math.isnan(value) else value


def read_pairs(
    source: str,
    split: str = "train",
    dialogue_column: str | None = None,
    summary_column: str | None = None,
    needs_summaries: bool = True,
) -> list[Pair]:
    """Every row's turns and summary, either of which may be empty."""
    rows = source_rows(source, split)
    head = list(islice(rows, _ROWS_THAT_NAME_COLUMNS))
    names = column_names(head)
    try:
        summary = pick_column(names, summary_column, SUMMARY_COLUMNS, "--summary-column") if needs_summaries else None
        others = [name for name in names if name != summary]
        dialogue = pick_column(others or names, dialogue_column, DIALOGUE_COLUMNS, "--dialogue-column")
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from error
    pairs = []
    for number, row in enumerate(chain(head, rows), 1):
        try:
            pairs.append(Pair(as_turns(cell(row, dialogue) or ""), _summary_text(cell(row, summary))))
        except ValueError as error:
            raise ValueError(f"{source}, row {number}: {error}") from error
    return pairs


def _summary_text(value: Any) -> str:
    if not isinstance(value, str | None):
        raise ValueError(f"its summary is of type {type(value).__name__}. Give one summary, as text, in each row.")
    return (value or "").encode(errors="ignore").decode()  # Half an emoji cannot be tokenized.
