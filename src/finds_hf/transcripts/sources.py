"""Finding the transcript in a file, folder, zip or pipe, within the size limit."""

import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from finds_hf.files import StrPath, decode
from finds_hf.tables import JSONError, parse_json
from finds_hf.tokenization.turns import TERMINAL_CODES
from finds_hf.transcripts.document import Document
from finds_hf.transcripts.word import WORD_BODY, word_text

MAX_BYTES = 200_000_000
_MAX_FILES = 200_000

_SUFFIXES = {".txt", ".json", ".jsonl", ".vtt", ".srt", ".sbv", ".csv", ".tsv", ".md", ".docx"}
_SLACK_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_SLACK_USERS = ("users.json", "org_users.json")
_EXPORTED_CHAT = re.compile(r"_chat\.txt|result\.json|conversations\.json|.*WhatsApp.*\.txt")
_OTHER_DOCUMENT = re.compile(r"\s*(?:<!doctype html|<html|<\?xml|\{\\rtf|%PDF-)", re.IGNORECASE)
_FENCE = re.compile(r"\s*```\w*\n(.*)\n```\s*", re.DOTALL)


class Entry(NamedTuple):
    """A file on disk or in a zip."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


def open_document(path: StrPath, chat: str | None, notify: Callable[[str], None]) -> Document:
    from_stdin = os.fspath(path) == "-"
    document = Document("standard input" if from_stdin else os.fspath(path), chat, notify)
    try:
        if from_stdin:
            _load_stream(document, sys.stdin.buffer)
        elif Path(path).is_dir():
            _load_export(document, _folder_entries(document, Path(path)))
        else:
            with Path(path).open("rb") as file:
                _load_stream(document, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise document.error(f"the zip is damaged ({error}). Download or export it again.") from None
    if not from_stdin and not document.slack_users and _is_slack_export(Path(path)):
        folder = Path(path).resolve().parent
        beside = [place / name for place in (folder, folder.parent) for name in _SLACK_USERS]
        document.slack_users = _json_lists(document, [_entry(file, file.parent) for file in beside if file.is_file()])
    document.text = TERMINAL_CODES.sub("", document.text)  # Colours would hide how a line opens.
    if _OTHER_DOCUMENT.match(document.text):
        raise document.error("HTML, XML, RTF and PDF cannot be read. Export the conversation as text or JSON.")
    if fenced := _FENCE.fullmatch(document.text):  # As copied from a chat or a README.
        document.text = fenced[1]
    return document


def _is_slack_export(path: Path) -> bool:
    return any(_SLACK_DAY.fullmatch(file.name) for file in (path.iterdir() if path.is_dir() else [path]))


def _load_stream(document: Document, file: IO[bytes]) -> None:
    if not file.seekable():
        file = io.BytesIO(file.read(MAX_BYTES + 1))
        _check_size(document, file.seek(0, os.SEEK_END))
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    file.seek(0)
    if is_zip:
        with zipfile.ZipFile(file) as archive:
            _load_export(document, _zip_entries(document, archive))
    else:
        _check_size(document, size)
        document.text = decode(file.read(size), document.name)


def _load_export(document: Document, entries: Sequence[Entry]) -> None:
    """Read one chat of a folder or zip. Only the files that are read count towards the limit, so photos are free."""
    if body := [entry for entry in entries if entry.path == WORD_BODY]:
        document.text = word_text(document, _read(document, body)[0])
        return
    entries = [entry for entry in entries if entry.path.suffix.lower() in _SUFFIXES]
    if days := [entry for entry in entries if _SLACK_DAY.fullmatch(entry.path.name)]:
        channels = sorted({day.path.parent for day in days})
        channel = channels[document.choose_chat([path.name or Path(document.name).resolve().name for path in channels])]
        days = sorted((day for day in days if day.path.parent == channel), key=lambda day: day.path)
        document.json = _json_lists(document, days)
        document.slack_users = _json_lists(document, [entry for entry in entries if entry.path.name in _SLACK_USERS])
        return
    if not entries:
        raise document.error(f"it holds no transcript. Give a file of type {', '.join(sorted(_SUFFIXES))}.")
    entry = _choose_file(document, entries)
    data = _read(document, [entry])[0]
    if entry.path.suffix.lower() == ".docx":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _load_export(document, [entry for entry in _zip_entries(document, archive) if entry.path == WORD_BODY])
    else:
        document.text = decode(data, f"{entry.path} in {document.name}")


def _choose_file(document: Document, entries: Sequence[Entry]) -> Entry:
    exported = [entry for entry in entries if _EXPORTED_CHAT.fullmatch(entry.path.name)]
    if len(exported) == 1 and len(entries) > 1 and not any(document.chat == str(entry.path) for entry in entries):
        document.notify(f"{document.name}: read {exported[0].path}, and took the other files for its attachments.")
        return exported[0]
    if len(entries) == 1:  # --chat is then for the chats inside the file.
        return entries[0]
    entries = sorted(entries, key=lambda entry: entry.path)
    return entries[document.choose_chat([str(entry.path) for entry in entries])]


def _json_lists(document: Document, entries: Sequence[Entry]) -> list[Any]:
    items: list[Any] = []
    for entry, data in zip(entries, _read(document, entries), strict=True):
        try:
            value = parse_json(decode(data, entry.path))
        except JSONError as error:
            raise document.error(f"{entry.path} is {error}. Export it again.") from None
        if not isinstance(value, list):
            raise document.error(f"{entry.path} is not a list, as Slack writes. Give the file to read by its own path.")
        items += value
    return items


def _read(document: Document, entries: Sequence[Entry]) -> list[bytes]:
    _check_size(document, sum(entry.size for entry in entries))
    contents = []
    for entry in entries:
        with entry.open() as file:
            contents.append(file.read(entry.size + 1))  # A zip may understate a size.
    return contents


def _check_size(document: Document, size: int) -> None:
    if size > MAX_BYTES:
        raise document.error(f"it is too large: the limit is {MAX_BYTES // 10**6} MB of text. Export a shorter period.")


def _folder_entries(document: Document, folder: Path) -> list[Entry]:
    entries: list[Entry] = []
    for root, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not _is_hidden(name)]
        files = (Path(root, name) for name in names if not _is_hidden(name))
        entries += (_entry(file, folder) for file in files if file.is_file())
        if len(entries) > _MAX_FILES:
            raise document.error(f"it holds over {_MAX_FILES:,} files. Give the folder of one chat.")
    return entries


def _entry(file: Path, folder: Path) -> Entry:
    return Entry(PurePosixPath(file.relative_to(folder).as_posix()), file.stat().st_size, lambda: file.open("rb"))


def _zip_entries(document: Document, archive: zipfile.ZipFile) -> list[Entry]:
    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        # Python unpacks the other methods with no bound on memory.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise document.error("the zip has a password or an unusual compression. Unpack it, and give the folder.")
        return archive.open(member)

    entries = (
        Entry(PurePosixPath(member.filename.replace("\\", "/")), member.file_size, partial(open_member, member))
        for member in archive.infolist()
        if not member.is_dir()
    )
    return [entry for entry in entries if not any(map(_is_hidden, entry.path.parts))]


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))
