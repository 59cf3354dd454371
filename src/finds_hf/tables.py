"""Rows of a JSON, JSON Lines, CSV, TSV or Parquet file, as people and spreadsheets save them."""

import csv
import json
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

from finds_hf.files import StrPath, open_text

Row = dict[str, Any]
BadRowHandler = Callable[[int, str], None]

HEAD_LINES = 60  # A header is looked for this far down.
_SEPARATORS = ",\t;|"
_ROW_LISTS = ("data", "rows", "records", "items", "examples")
# Column names that tell a header from the export details above it.
_HEADER_WORDS = frozenset(
    {"id", "dialogue", "dialog", "conversation", "transcript", "summary", "prediction", "reference", "source", "target"}
    | {"speaker", "author", "sender", "role", "name", "text", "message", "content", "utterance", "time", "timestamp"}
)
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")

csv.field_size_limit(2**31 - 1)  # One cell may hold a whole meeting, and the module has no limit per reader.


class Header(NamedTuple):
    separator: str
    columns: list[str]
    line_count: int  # Lines up to and including the header.


def read_rows(path: StrPath, on_bad_row: BadRowHandler | None = None) -> Iterator[Row]:
    """Each row of a data file, whose format is told from its content. Only a JSON document is held whole.

    A row that cannot be read raises ValueError or, given `on_bad_row(number, cause)`, is reported and passed over.
    """
    return (row for _, row in read_numbered_rows(path, on_bad_row))


def read_numbered_rows(path: StrPath, on_bad_row: BadRowHandler | None = None) -> Iterator[tuple[int, Row]]:
    """`read_rows` with each row's number: from 1, counting bad rows but not titles, the header or blank lines."""
    number = 0
    for number, row in enumerate(_rows_of(path), 1):
        if isinstance(row, dict):
            yield number, row
        elif on_bad_row:
            on_bad_row(number, row)
        else:
            raise ValueError(f"{path}, row {number}: {row}. Correct or remove that row.")
    if not number:
        raise ValueError(f"{path} has no rows. Give a JSON, JSONL, CSV, TSV or Parquet file with at least one.")


def pick_column(columns: Iterable[str], wanted: str | None, usual_names: Sequence[str], option: str) -> str:
    """The column that the user named with `option`, else the first of `usual_names` present, as the file spells it."""
    columns = list(columns)
    names = usual_names if wanted is None else [wanted]
    if (column := find_column(columns, names)) is not None:
        return column
    sought, found = " or ".join(map(repr, names)), ", ".join(repr(column[:40]) for column in columns[:30])
    raise ValueError(f"No column is named {sought}; the columns are {found}. Choose one with {option}.")


def find_column(columns: Sequence[str], names: Sequence[str]) -> str | None:
    """The column matching the earliest of `names`, whatever its case, spaces and underscores."""
    folded = {_fold(column): column for column in reversed(columns)}
    matches = (name if name in columns else folded.get(_fold(name)) for name in names)
    return next((column for column in matches if column is not None), None)


def _fold(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", name).casefold()


# Each reader below yields a row, or in its place the reason why it cannot be read.


def _rows_of(path: StrPath) -> Iterator[Row | str]:
    if _is_parquet(Path(path)):
        yield from _parquet_rows(path)
        return
    with open_text(path) as file:
        head = list(islice(file, HEAD_LINES))
        lines = chain(head, file)
        if is_json_lines(head):
            yield from json_lines_rows(lines)
        elif is_json("".join(head)):
            try:
                document = parse_json("".join(lines))
            except JSONError as error:
                raise ValueError(f"{path}: {error}. Correct it, or export the file again.") from None
            yield from map(_as_row, _document_rows(document))
        elif header := find_header(head):
            yield from delimited_rows(lines, header)


def _is_parquet(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _parquet_rows(path: StrPath) -> Iterator[Row]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(batch_size=256):
                yield from batch.to_pylist()
    except pyarrow.ArrowException as error:
        raise ValueError(f"{path} is a damaged Parquet file ({error}). Export it again.") from None


class JSONError(ValueError):
    """Why a text is not JSON, as a clause."""


_JSON_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|\{\s*$|\]\s*$)|\s*(?:\[\s*){9}|\s*(?:\[\s*){1,2}"')
_JSON_LINE = re.compile(r'\s*\{\s*".*\}\s*$')
_COMMENTS = re.compile(r"(?://.*\n){1,60}")
_JSON_DECODER = json.JSONDecoder(strict=False)  # People paste tabs into strings.


def is_json(text: str) -> bool:
    """Whether `text` opens as a JSON object or a list of them, which `[10:02] Ann: hi` does not."""
    return bool(_JSON_START.match(_uncommented(text)))


def is_json_lines(head: Sequence[str]) -> bool:
    """Whether these first lines are each an object, though a few may be broken."""
    lines = [line for line in head if line.strip() and not line.startswith("//")]
    if len(lines) < 2 or lines[0].lstrip().startswith("[") or lines[0].strip() == "{":
        return False
    objects = [line for line in lines if _JSON_LINE.match(line)]
    return 2 * len(objects) >= len(lines)


def parse_json(text: str) -> Any:
    try:
        return _JSON_DECODER.decode(_uncommented(text))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
        raise JSONError(f"not valid JSON ({error.msg.removesuffix(' at')} at {place})") from None
    except RecursionError:
        raise JSONError("JSON nested too deeply to read") from None


def _uncommented(text: str) -> str:
    """Blank the `//` lines at the top, which keeps the line numbers in errors right."""
    comments = _COMMENTS.match(text)
    return "\n" * comments[0].count("\n") + text[comments.end() :] if comments else text


def json_lines_rows(lines: Iterable[str]) -> Iterator[Row | str]:
    below_title = dropwhile(lambda item: not {"{", "}", "["} & set(item[1]), enumerate(lines, 1))
    for number, line in below_title:
        if (line := line.strip()) and line != "```":
            try:
                yield _as_row(parse_json(line))
            except JSONError as error:
                yield f"line {number} is {error}"


def _as_row(value: Any) -> Row | str:
    return value if isinstance(value, dict) else f"expected an object with named fields, found {type(value).__name__}"


def _document_rows(document: Any) -> Iterable[Any]:
    if not isinstance(document, dict):
        return document
    if (key := find_column(list(document), _ROW_LISTS)) and isinstance(document[key], list):
        return document[key]
    columns = list(document.values())
    if columns and all(isinstance(column, dict) and "0" in column for column in columns):  # As pandas writes.
        return ({name: column.get(index) for name, column in document.items()} for index in columns[0])
    return [document]


def find_header(head: Sequence[str]) -> Header | None:
    """The separator and header that best explain a table's first lines, under any title rows."""
    candidates = [candidate for separator in _SEPARATORS if (candidate := _best_header(head, separator))]
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def _best_header(head: Sequence[str], separator: str) -> tuple[tuple[int, bool, float], Header] | None:
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    rows = [(cells, reader.line_num) for row in reader if (cells := _trimmed(row)) and not cells[0].startswith("sep=")]
    if not rows:
        return None
    width, count = max(Counter(len(cells) for cells, _ in rows).items(), key=lambda item: item[::-1])
    named = [row for row in rows if _known_names(row[0]) >= min(2, width)]
    full = [row for row in rows if sum(map(bool, row[0])) >= width - (not row[0][0])]  # An index column has no name.
    cells, line_count = max(named, key=lambda row: _known_names(row[0])) if named else (full or rows)[0]
    columns = [cell.strip() for cell in cells]
    unique = [
        f"{name}.{index}" if name and name in columns[:index] else name for index, name in enumerate(columns[:999])
    ]
    return (_known_names(cells), len(cells) > 1, count / len(rows)), Header(separator, unique, line_count)


def _known_names(cells: Sequence[str]) -> int:
    return len({_fold(cell) for cell in cells if len(cell) < 40} & _HEADER_WORDS)


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def delimited_rows(lines: Iterable[str], header: Header) -> Iterator[Row | str]:
    width = len(header.columns)
    for number, cells in _records(islice(lines, header.line_count, None), header):
        written = len(cells or ())
        if cells is None:
            yield f"line {number} opens a quotation mark that is not closed"
        elif not _trimmed(cells) or cells == ["```"]:
            continue
        elif len(cells) > width or written == 1 < width:
            yield f"line {number} has {written} cells and the header {width} (is a text missing its quotation marks?)"
        else:
            yield dict(zip(header.columns, chain(map(str.strip, cells), [""] * width), strict=False))


def _records(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str] | None]]:
    """Each record's first line number and cells. A stray quotation mark costs one line, not the rest of the file."""
    taken: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := put_back.popleft() if put_back else next(lines, None)) is not None:
            taken.append(line)
            yield line

    number = header.line_count + 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=header.separator, skipinitialspace=True, strict=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            put_back.extendleft(reversed(taken[1:]))
            # Tables written without quoting hold lines such as: Ann<tab>"Soon" is not a date.
            cells = taken[0].rstrip("\n").split(header.separator)
            yield number, cells if all(cell.count('"') % 2 == 0 for cell in cells) else None
            number += 1
            taken.clear()
