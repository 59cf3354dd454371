"""Bytes to text, whichever encoding and line ends a file was saved with."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

import chardet

StrPath = str | os.PathLike[str]

_SAMPLE_BYTES = 16 << 20  # What a streamed file's encoding is judged by.


def read_text(path: StrPath) -> str:
    """A whole file, with `\\n` for line ends and no byte-order mark."""
    return decode(Path(path).read_bytes(), path)


def decode(data: bytes, name: StrPath) -> str:
    """`read_text` for bytes in hand. `name` is for the error message."""
    with _as_text(io.BytesIO(data), data, name) as text:
        return text.read()


@contextmanager
def open_text(path: StrPath) -> Iterator[TextIO]:
    """`read_text` a line at a time, for files of any size."""
    with io.BufferedReader(io.FileIO(path), _SAMPLE_BYTES) as file, _as_text(file, file.peek(), path) as text:
        yield text


@contextmanager
def _as_text(file: BinaryIO, sample: bytes, name: StrPath) -> Iterator[TextIO]:
    encoding = chardet.detect(sample, max_bytes=len(sample) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB)[
        "encoding"
    ]
    try:
        yield io.TextIOWrapper(file, "utf-8" if encoding in (None, "ascii") else encoding)
    except UnicodeDecodeError:
        raise ValueError(f"{name} is not a text file, or is damaged. Save or export it as UTF-8 text.") from None
