"""WebVTT, SRT and SBV, as Teams, Zoom, Whisper and YouTube write them, which is seldom quite to the standard."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from finds_hf.tokenization.turn_lines import join_lines, label_lines
from finds_hf.tokenization.turns import Turn, clean
from finds_hf.transcripts.document import Document

_TIME = r"\d{1,3}:\d\d?(?::\d\d?)?(?:[.,]\d{1,7})?"
_TIMING = re.compile(rf"\s{{0,9}}({_TIME})(?:\s{{0,9}}-{{1,2}}>\s{{0,9}}{_TIME}|,{_TIME}\s*$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,80})?\s([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[vcibu]|lang|ruby|rt|font)(?:[.\s][^<>]{0,200})?>|<\d[\d:.]{4,12}>|\{\\[^{}]{0,80}\}")
_ENTITY = re.compile(r"&#?\w{2,8};")
_NOT_SPEECH = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")


def is_vtt(document: Document) -> bool:
    return document.head[0].lstrip().startswith("WEBVTT")


def has_cues(document: Document) -> bool:
    return any(_TIMING.match(line) and not document.names_speaker(n) for n, line in enumerate(document.head[:5]))


def read(document: Document) -> list[Turn]:
    if _VOICE.search(document.text):
        lines = _voiced_lines(document)
    elif _names_head_cues(document):
        lines = (Turn(clean(cue[0]), _untagged(" ".join(cue[1:])), time) for time, cue in _cues(document) if cue)
    else:
        lines = _labelled_lines(document)
    return join_lines((line for line in lines if line.text or line.speaker), merge=True)


def _cues(document: Document) -> Iterator[tuple[str, list[str]]]:
    """Each cue's start and lines."""
    time, numbered, vtt = "", False, is_vtt(document)
    lines: list[str] = []
    for line in document.lines():
        if not (timing := _TIMING.match(line)):
            lines.append(line.strip())
            continue
        if not time:
            numbered = next(filter(None, reversed(lines)), "").isdigit()
        else:
            yield time, _speech(_without_identifier(lines, numbered, vtt), vtt)
        time, lines = timing[1], []
    if time:
        yield time, _speech(lines, vtt)


def _without_identifier(lines: list[str], numbered: bool, vtt: bool) -> list[str]:
    """The lines between two timings, less the last if it numbers or names the next cue."""
    named = len(lines) > 2 and lines[-1] and not lines[-2] and (vtt or lines[-1].isdigit())
    while lines and not lines[-1]:
        lines.pop()
    return lines[:-1] if named or numbered and lines and lines[-1].isdigit() else lines


def _speech(lines: list[str], vtt: bool) -> list[str]:
    speech, skipping, after_blank = [], False, False
    for line in lines:
        if after_blank:
            skipping = vtt and bool(_NOT_SPEECH.match(line))
        if line and not skipping:
            speech.append(line)
        after_blank = not line
    return speech


def _untagged(text: str) -> str:
    if "<" in text or "{" in text:
        text = _TAG.sub("", text)
    return clean(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text)


def _voiced_lines(document: Document) -> Iterator[Turn]:
    for time, cue in _cues(document):
        before, *voices = _VOICE.split(" ".join(cue))
        yield Turn("", _untagged(before), time)
        for name, text in zip(voices[::2], voices[1::2], strict=True):
            yield Turn(_untagged(name), _untagged(text), time)


def _names_head_cues(document: Document) -> bool:
    """Teams' older Word transcript: times such as 0:0:4.27 from the first line on, each with the name under it."""
    return bool(re.match(r"\s*\d:\d\d?:\d\d?\.\d+ --> ", document.head[0])) and not any(
        map(_TIMING.match, document.head[1:3])
    )


def _labelled_lines(document: Document) -> Iterator[Turn]:
    rolling = "><c>" in document.text  # YouTube's automatic captions show each line again above the next.
    times: list[str] = []
    texts: list[str] = []
    for time, cue in _cues(document):
        for text in map(_untagged, cue):
            if text and not (rolling and texts and text == texts[-1]):
                times.append(time)
                texts.append(text)
    lines = list(label_lines(texts))
    labels = Counter(line.speaker for line in lines if line.speaker)
    # In captions that name nobody, the odd line still opens like "Remember: ...".
    unnamed = lines and not lines[0].speaker and max(labels.values(), default=0) < 2
    for line, text, time in zip(lines, texts, times, strict=True):
        yield Turn(line.speaker, line.text, time) if line.speaker and not unnamed else Turn("", text, time)
