"""Meeting transcripts as text: Otter, Teams and their like head each speech with a line; Meet marks the time."""

import re
from collections.abc import Iterator

from finds_hf.tokenization.turn_lines import join_lines, label_lines, looks_like_name
from finds_hf.tokenization.turns import Turn, clean
from finds_hf.transcripts.document import Document, is_title

_NAME = r"(?P<name>[^\s:][^:\t]{0,100}?)"
_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?"
_TIME_OF_DAY = rf"(?:\d[\d/.-]{{2,9}},? |Yesterday )?{_CLOCK}(?:\s?[AP]M)?"
_SPEECH_HEADINGS = (
    re.compile(rf"(?:{_NAME}(?:\s{{2,9}}|\t))?(?P<time>{_CLOCK})"),  # Otter and Teams
    re.compile(rf"\[{_NAME}\] (?P<time>{_CLOCK})"),  # Zoom's saved captions
    re.compile(rf"(?P<time>{_CLOCK}) - {_NAME}"),
)
_LOOSE_HEADING = re.compile(rf"{_NAME}\s(?:[-|] )?\(?(?P<time>{_CLOCK})\)?")  # After an editor folded the spaces.
_CHAT_HEADING = re.compile(rf"\[(?P<time>{_TIME_OF_DAY})\] {_NAME}")  # A chat copied from Teams.
_NOTICE = re.compile(
    r"[^.?!:]{1,100} (?:(?:started|stopped) transcription|(?:joined|left) the meeting)|Transcribed by https?://\S+"
)
_LONGEST_HEADING = 200

_MEET_MARKER = re.compile(r"(?:#+ )?(\d\d:\d\d:\d\d)")
_MEET_TITLE = re.compile(r"(?:.* [-–] )?Transcript")
_MEET_END = re.compile(r"(?:Transcription|Meeting) ended after \d\d:\d\d:\d\d\W*")
_MEET_END_TRANSLATED = re.compile(r"[^:\d]{5,60} \d\d:\d\d:\d\d[^:\d]{0,20}")


def has_speaker_headings(document: Document) -> bool:
    heading, count = _commonest_heading(document)
    first = next((index for index, line in enumerate(document.head) if _heading(heading, line)), 0)
    labelled = sum(bool(line.speaker) for line in label_lines(document.head) if not line.time)
    if not count:  # Times alone head the speech of a recording whose speakers were not told apart.
        return sum(bool(_heading(heading, line)) for line in document.head) > 1 + 2 * labelled
    return count > (heading is _LOOSE_HEADING and first > 0) and (count > labelled or first == 0 and count > 1)


def read_headed(document: Document) -> list[Turn]:
    heading, _ = _commonest_heading(document)
    turns = join_lines(_headed_lines(document, heading), merge=heading is not _CHAT_HEADING)
    return turns[1:] if len(turns) > 1 and turns[0].time is None and is_title(turns[0].text) else turns


def _commonest_heading(document: Document) -> tuple[re.Pattern[str], int]:
    counts = {
        heading: sum(bool(match and match["name"]) for match in (_heading(heading, line) for line in document.head))
        for heading in (*_SPEECH_HEADINGS, _CHAT_HEADING, _LOOSE_HEADING)
    }
    if counts[_SPEECH_HEADINGS[0]]:
        del counts[_LOOSE_HEADING]
    return max(counts.items(), key=lambda item: item[1])


def _heading(heading: re.Pattern[str], line: str) -> re.Match[str] | None:
    match = heading.fullmatch(line.strip()) if ":" in line and len(line) < _LONGEST_HEADING else None
    if match and heading not in _SPEECH_HEADINGS[:2] and not looks_like_name(match["name"]):  # "Come at 9:00"
        return None
    return match


def _headed_lines(document: Document, heading: re.Pattern[str]) -> Iterator[Turn]:
    after_heading = False
    for line in filter(str.strip, document.lines()):
        match = _heading(heading, line)
        if match and (match["name"] or not after_heading):  # A bare time straight after a heading is what was said.
            yield Turn(clean(match["name"] or ""), "", match["time"])
        elif after_heading or not _NOTICE.fullmatch(line.strip()):
            yield Turn("", clean(line))
        after_heading = bool(match and match["name"])


def is_meet(document: Document) -> bool:
    if any(_MEET_END.fullmatch(line.strip()) for line in document.text[-600:].split("\n")):
        return True
    head = [line.strip().lstrip("# ") for line in document.head]
    markers = [index for index, line in enumerate(head) if _MEET_MARKER.fullmatch(line)]
    if not markers or head[markers[0]] != "00:00:00":
        return False
    titled = any(map(_MEET_TITLE.fullmatch, head[: markers[0]]))
    return titled or len(markers) > 1 or not document.names_speaker(markers[0])


def read_meet(document: Document) -> list[Turn]:
    lines = [line for line in map(clean, document.lines()) if line]
    titles = [i for i, line in enumerate(lines[:12]) if _MEET_TITLE.fullmatch(line)]
    starts = [i for i, line in enumerate(lines[:12]) if line.lstrip("# ") == "00:00:00"]
    start = starts[0] if starts else titles[-1] + 1 if titles else 0
    last = range(max(len(lines) - 3, start), len(lines))
    footers = [i for i in last if _MEET_END.fullmatch(lines[i])] or [
        i for i in last[:-1] if _MEET_END_TRANSLATED.fullmatch(lines[i]) and ":" not in "".join(lines[i + 1 :])
    ]
    times: list[str | None] = []
    speech: list[str] = []
    time = None
    for line in lines[start : footers[0] if footers else None]:
        if marker := _MEET_MARKER.fullmatch(line):
            time = marker[1]
        else:
            times.append(time)
            speech.append(line)
    timed = (Turn(line.speaker, line.text, time) for line, time in zip(label_lines(speech), times, strict=True))
    return document.without_title(join_lines(timed, merge=True))
