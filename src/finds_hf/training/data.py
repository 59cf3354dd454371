"""Dialogues with their summaries, from a local file or a Hub data set."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from finds_hf.tables import pick_column, read_rows

DIALOGUE_COLUMNS = ("dialogue", "dialog", "conversation", "transcript", "chat", "messages", "turns", "text", "source")
SUMMARY_COLUMNS = ("summary", "reference", "target", "abstract", "highlights")

_HUB_DATA_SET = re.compile(r"(?P<id>[\w-][\w.-]*/[\w.-]+)(?::(?P<split>[\w\[\]%:+-]+))?")
_FILE_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".parquet"}


def is_hub_data_set(source: str) -> bool:
    path = Path(source)
    return bool(_HUB_DATA_SET.fullmatch(source)) and not path.exists() and path.suffix.lower() not in _FILE_SUFFIXES


def source_rows(source: str, split: str) -> Iterator[dict[str, Any]]:
    """The rows of a file, or of `ID[:SPLIT]` on the Hub, where `split` is the default."""
    if not is_hub_data_set(source):
        return read_rows(source)
    from datasets import load_dataset

    name, _, chosen = source.partition(":")
    try:
        return iter(load_dataset(name, split=chosen or split))
    except (OSError, ValueError, RuntimeError) as error:
        raise ValueError(f"{source} is neither a file nor a data set that the Hub will give: {error}") from error


def read_pairs(
    source: str, split: str = "train", dialogue_column: str | None = None, summary_column: str | None = None
) -> Iterator[tuple[Any, Any]]:
    """(dialogue, summary) as the rows have them, None where a row lacks one."""
    columns = None
    for row in source_rows(source, split):
        columns = columns or (
            pick_column(row, dialogue_column, DIALOGUE_COLUMNS, "--dialogue-column"),
            pick_column(row, summary_column, SUMMARY_COLUMNS, "--summary-column"),
        )
        yield row.get(columns[0]), row.get(columns[1])
