"""The formats, in the order in which they are tried."""

from collections.abc import Callable
from typing import NamedTuple

from finds_hf.tokenization.turns import Turn
from finds_hf.transcripts import discord, meetings, plain, records, slack, subtitles, telegram, whatsapp, whisper
from finds_hf.transcripts.document import Document


class Format(NamedTuple):
    recognises: Callable[[Document], bool]
    read: Callable[[Document], list[Turn]]


_FORMATS = {
    "slack": Format(slack.recognises, slack.read),
    "telegram": Format(telegram.recognises, telegram.read),
    "discord": Format(discord.recognises, discord.read),
    "whisper": Format(whisper.recognises, whisper.read),
    "jsonl": Format(lambda document: document.is_json_lines, records.read_json),
    "messages": Format(lambda document: document.json is not None, records.read_json),
    "vtt": Format(subtitles.is_vtt, subtitles.read),
    "srt": Format(subtitles.has_cues, subtitles.read),
    "csv": Format(records.is_table, records.read_table),
    "whatsapp": Format(whatsapp.recognises, whatsapp.read),
    "teams": Format(meetings.has_speaker_headings, meetings.read_headed),
    "otter": Format(meetings.has_speaker_headings, meetings.read_headed),
    "meet": Format(meetings.is_meet, meetings.read_meet),
    "plain": Format(lambda document: True, plain.read),
}
FORMATS = tuple(sorted(_FORMATS))


def read_document(document: Document, format: str | None) -> list[Turn]:
    if not document.head and document.json is None:
        raise document.error("it is empty. Give a transcript with at least one message.")
    format = format or next(name for name, candidate in _FORMATS.items() if candidate.recognises(document))
    remedy = "Check the export, or choose its format with --format."
    try:
        turns = [turn for turn in _FORMATS[format].read(document) if turn.text]
    except (KeyError, TypeError, AttributeError, RecursionError) as error:  # JSON of an unexpected shape.
        problem = f"the field {error} is missing" if isinstance(error, KeyError) else "a field is missing or mistyped"
        raise document.error(f"read as {format}, {problem}. {remedy}") from error
    if not turns:
        raise document.error(f"read as {format}, it has no messages with text. {remedy}")
    return turns
