"""A user's transcript as turns: a module per family of formats, and nothing that loads torch."""

import logging
from collections.abc import Callable

from finds_hf.files import StrPath
from finds_hf.tokenization.turns import Turn, speakers_of
from finds_hf.transcripts.formats import FORMATS, read_document
from finds_hf.transcripts.sources import open_document
from finds_hf.transcripts.speakers import rename_speakers

__all__ = ["FORMATS", "read_transcript", "rename_speakers"]

_logger = logging.getLogger(__name__)


def read_transcript(
    path: StrPath,
    format: str | None = None,
    chat: str | None = None,
    notify: Callable[[str], None] = _logger.warning,
) -> list[Turn]:
    """The turns of a file, folder or zip, or of standard input for `-`.

    `format` is one of `FORMATS`, by default told from the content. `chat` picks from an export of several, by name or
    number. `notify` hears what the user should know, such as that the file names no speakers.
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    document = open_document(path, chat, notify)
    turns = read_document(document, format)
    if document.chat is not None:
        notify(f"{document.name} holds one chat, so --chat was not needed.")
    if not speakers_of(turns):
        notify(f"{document.name} names no speakers, so it is read as one unnamed speaker.")
    return turns
