"""Printing that keeps a user's text from acting on their terminal."""

import logging
import re
import sys

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` without control characters, other than tabs and newlines."""
    return _CONTROLS.sub("", text)


def note(message: str) -> None:
    """One line on stderr."""
    print("finds:", " ".join(printable(message).split()), file=sys.stderr)


def report_error(error: Exception) -> None:
    if isinstance(error, OSError) and error.filename:
        note(f"error: {error.filename}: {error.strerror}. Check the path and its permissions.")
    else:
        note(f"error: {error}")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def show_progress_notes() -> None:
    """Send what the library logs to stderr."""
    logger = logging.getLogger("finds_hf")
    logger.handlers, logger.propagate = [_Notes()], False
    logger.setLevel(logging.INFO)
