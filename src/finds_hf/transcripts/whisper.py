"""Speech segments as JSON: Whisper, WhisperX, whisper.cpp, Transformers' pipeline, and services that write the same."""

from typing import Any

from finds_hf.tokenization.turn_lines import join_lines
from finds_hf.tokenization.turns import Turn, clean
from finds_hf.transcripts.document import Document, first_record

_SEGMENT_LISTS = ("segments", "transcription", "chunks", "utterances")


def recognises(document: Document) -> bool:
    first = first_record(_segments(document))
    in_list = isinstance(document.json, list)
    return "text" in first and not document.is_json_lines and (not in_list or {"start", "end"} <= first.keys())


def read(document: Document) -> list[Turn]:
    return join_lines(filter(lambda turn: turn.text, map(_turn, _segments(document))), merge=True)


def _segments(document: Document) -> Any:
    if isinstance(document.json, dict):
        return next((document.json[key] for key in _SEGMENT_LISTS if first_record(document.json.get(key))), None)
    return document.json


def _turn(segment: dict[str, Any]) -> Turn:
    start = segment.get("start", segment.get("timestamp", segment.get("timestamps")))
    if isinstance(start, dict | list):
        start = start.get("from") if isinstance(start, dict) else next(iter(start), None)
    speaker = segment.get("speaker")
    time = None if start is None else clean(str(start))
    return Turn("" if speaker is None else clean(str(speaker)), clean(segment["text"] or ""), time)
