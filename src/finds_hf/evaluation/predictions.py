"""A system's summaries in a file, lined up with the evaluation data."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from finds_hf.evaluation.examples import EvaluationData, id_of
from finds_hf.evaluation.protocols import folded
from finds_hf.files import StrPath, read_text
from finds_hf.tables import JSONError, find_column, is_json, parse_json, pick_column, read_rows

# `summary` comes late, because a file that holds the references too gives them that name.
PREDICTION_COLUMNS = (
    *("prediction", "predictions", "pred", "predicted_summary", "generated_summary", "summary_text", "hypothesis"),
    *("output", "summary", "text"),
)
_TABLE_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv"}
_LIST_OF_TEXTS = re.compile(r'\s*\[\s*"')


def read_predictions(path: StrPath, data: EvaluationData, column: str | None = None) -> list[str]:
    """A summary for each of `data.examples`: by id where both files have ids, else by position."""
    cells, ids = _cells_and_ids(path, data, column)
    summaries = [folded("" if cell is None else cell, f"{path}, summary {n}") for n, cell in enumerate(cells, 1)]
    data_ids = [row.id for row in data.rows]
    if any(ids) and any(data_ids) and ids not in (data_ids, data_ids[: data.taken]):
        return [summaries[place] for place in _places_by_id(path, ids, data)]
    if len(summaries) not in (len(data.rows), data.taken):
        raise ValueError(
            f"{path} has {len(summaries):,} summaries and the data has {len(data.rows):,} rows. Give one a line in "
            "the data's order, or JSONL with an `id` and a `summary` in each row."
        )
    return [summaries[place] for place in data.places]


def write_predictions(path: Path, data: EvaluationData, summaries: Sequence[str]) -> None:
    """JSONL that `read_predictions` takes back. A row that was left out keeps its place."""
    written = dict(zip(data.places, summaries, strict=True))
    rows = ({"id": data.rows[place].id, "summary": written.get(place, "")} for place in range(data.taken))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def _cells_and_ids(
    path: StrPath, data: EvaluationData, column: str | None
) -> tuple[Sequence[object], list[str | None]]:
    suffix = Path(path).suffix.lower()
    if suffix == ".parquet":
        return _table_cells(path, column)
    text = read_text(path)
    if not text:
        raise ValueError(f"{path} is empty. Write one summary a line, or JSONL with a `summary` in each row.")
    if _LIST_OF_TEXTS.match(text):
        try:
            return parse_json(text), []
        except JSONError as error:
            raise ValueError(f"{path}: {error}. Correct it, or write one summary a line.") from None
    return _table_cells(path, column) if suffix in _TABLE_SUFFIXES or is_json(text) else (_lines(text, data), [])


def _table_cells(path: StrPath, wanted: str | None) -> tuple[list[object], list[str | None]]:
    rows = list(read_rows(path))
    columns = list(dict.fromkeys(column for row in rows for column in row))
    summary = pick_column(columns, wanted, PREDICTION_COLUMNS, "--prediction-column")
    id_column = find_column(columns, ["id"])
    return [row.get(summary) for row in rows], [id_of(row, id_column) for row in rows]


def _lines(text: str, data: EvaluationData) -> list[str]:
    """A blank line is an empty summary, unless the count shows that it is only spacing."""
    lines = text.removesuffix("\n").split("\n")  # Not `splitlines`, which also splits at U+2028 and form feeds.
    readings = (lines, text.rstrip().split("\n"), [line for line in lines if line.strip()])
    return next(
        (reading for size in (len(data.rows), data.taken) for reading in readings if len(reading) == size), lines
    )


def _places_by_id(path: StrPath, ids: list[str | None], data: EvaluationData) -> list[int]:
    wanted = [example.id for example in data.examples]
    places = {id_: place for place, id_ in enumerate(ids)}
    for name, values in ((path, ids), ("The data", wanted)):
        if None in values or len(set(values)) < len(values):
            raise ValueError(f"{name} has missing or repeated ids. Make them unique, or drop them to match by order.")
    if missing := [id_ for id_ in wanted if id_ not in places]:
        raise ValueError(
            f"{path} has no summary for {len(missing):,} of the data's ids, the first being {missing[0]!r}. Check that "
            "it was made from this data."
        )
    return [places[id_] for id_ in wanted]
