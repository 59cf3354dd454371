"""A dialogue as a list of turns, and the one parser of `Name: text` lines."""

import re
import reprlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple


class Turn(NamedTuple):
    """One message. `speaker` is empty where the source names nobody; `time` is as the source wrote it."""

    speaker: str
    text: str
    time: str | None = None


# `Name: text` lines, or turns given as `Turn`s, (speaker, text) pairs or mappings with those keys or role and content.
Dialogue = str | Sequence[Turn | Sequence[str] | Mapping[str, Any]]

TERMINAL_CODES = re.compile(r"\x1b\[[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)")
_INVISIBLE = re.compile(
    rf"{TERMINAL_CODES.pattern}|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    r"\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")


def clean(text: str) -> str:
    """`text` on one line, without control characters, direction marks, halves of emoji or runs of white space."""
    if not text.isprintable() or "  " in text:
        text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))
    return text.strip()


def as_turns(dialogue: Dialogue) -> list[Turn]:
    """Any form of one dialogue as turns of `clean` text. Messages with a system or tool role are left out."""
    if isinstance(dialogue, str):
        return parse_turns(dialogue)
    items = _as_list(dialogue)
    if all(isinstance(item, str) for item in items):
        return parse_turns("\n".join(items))
    turns = []
    for index, item in enumerate(items):
        try:
            if turn := turn_of(item):
                turns.append(turn)
        except ValueError as error:
            raise ValueError(f"Turn {index} {error}") from None
    return turns


def as_batch(dialogues: Dialogue | Sequence[Dialogue]) -> tuple[list[Any], bool]:
    """A list of dialogues, and whether the caller gave several. A list of strings is several dialogues."""
    if isinstance(dialogues, str):
        return [dialogues], False
    items = _as_list(dialogues)
    if items and (isinstance(items[0], Mapping | Turn) or _is_pair(items[0])):
        return [items], False
    return items, True


def speakers_of(turns: Sequence[Turn]) -> list[str]:
    """The named speakers, in order of first appearance."""
    return list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker))


def _as_list(items: Any) -> list[Any]:
    if isinstance(items, Mapping | bytes | Turn) or not isinstance(items, Iterable):
        raise ValueError(f"A dialogue is a string of `Name: text` lines or a list of turns, not {reprlib.repr(items)}.")
    return list(items)


def _is_pair(item: Any) -> bool:
    if not isinstance(item, tuple | list) or len(item) not in (2, 3):
        return False
    return ": " not in item[0] if isinstance(item[0], str) else isinstance(item[0], int | None)


# Turns given as pairs and mappings.

_SPEAKER_KEYS = (
    *("speaker", "speakername", "name", "author", "authorname", "sender", "sendername", "from", "displayname"),
    *("username", "user", "participant", "person", "who", "character", "role", "speakerlabel", "speakerid", "userid"),
)
_TEXT_KEYS = (
    *("text", "content", "message", "utterance", "messagetext", "body", "transcript", "transcription", "sentence"),
    *("msg", "comment", "speech", "dialogue", "line", "parts", "value"),
)
_TIME_KEYS = ("time", "timestamp", "datetime", "start", "starttime", "date", "createdat", "sentat", "ts")
_SILENT_ROLES = frozenset({"system", "developer", "tool", "function"})


class Fields(NamedTuple):
    """Which of a mapping's keys hold a turn's parts, best first."""

    speaker: tuple[str, ...]
    text: tuple[str, ...]
    time: tuple[str, ...]
    role: str | None


@lru_cache(maxsize=256)
def fields_of(keys: tuple[Any, ...]) -> Fields:
    spelled = {"".join(filter(str.isalnum, str(key))).lower(): key for key in reversed(keys)}
    speaker, text, time = (
        tuple(spelled[name] for name in names if name in spelled) for names in (_SPEAKER_KEYS, _TEXT_KEYS, _TIME_KEYS)
    )
    # Only in a chat model's messages is "developer" not someone's job.
    role = spelled.get("role") if "content" in spelled else spelled.get("from") if "value" in spelled else None
    return Fields(speaker, text, time, None if "speaker" in spelled else role)


def turn_of(item: Any) -> Turn | None:
    """A pair or mapping as a turn, or None for a system or tool message. An error's subject is the item."""
    if isinstance(item, tuple | list) and len(item) in (2, 3):
        speaker, text, time = (*item, None)[:3]
    elif isinstance(item, Mapping):
        fields = fields_of(tuple(item))
        if not fields.text:
            if "tool_calls" in item:
                return None
            raise ValueError(f"has no `text` or `content`; its keys are {reprlib.repr(list(item))}.")
        if fields.role and str(item[fields.role]).strip().lower() in _SILENT_ROLES:
            return None
        speaker, text, time = _first(item, fields.speaker), item[fields.text[0]], _first(item, fields.time)
        if isinstance(speaker, Mapping):
            speaker = _first(speaker, fields_of(tuple(speaker)).speaker)
        if isinstance(text, list):
            text = " ".join(map(_text_of_part, text))
        if fields.role and not text:  # A tool call, or an image alone.
            return None
    else:
        raise ValueError(f"is {reprlib.repr(item)}; give a (speaker, text) pair or a mapping with those keys.")
    return Turn(_scalar(speaker, "speaker"), _scalar(text, "text"), None if time is None else clean(str(time)))


def _first(item: Mapping[str, Any], keys: Sequence[str]) -> Any:
    for key in keys:
        if item[key] not in (None, ""):
            return item[key]
    return None


def _text_of_part(part: Any) -> str:
    return _scalar(part.get("text") if isinstance(part, Mapping) else part, "text")


def _scalar(value: Any, field: str) -> str:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, int | float | None):
        return "" if value is None or value != value else str(value)  # NaN is pandas' empty cell.
    raise ValueError(f"has {reprlib.repr(value)} for its {field}; give a string.")


# `Name: text` lines.

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?(?: ?[AaPp]\.? ?[Mm]\b\.?)?"
_BRACKETED_TIME = r"(?=[^\])]{0,30}\d[:.]\d)\d[\d :.,/+>TZAPMapms-]{2,50}"
_LEADING_TIME = re.compile(
    rf"(?:[\[(]({_BRACKETED_TIME})[\])]:?|((?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}(?:,? |T))?{_CLOCK}Z?):?(?= ))"
    r"(?: [-–|])? ?"
)
_TIME_AFTER_NAME = re.compile(rf"([^:]{{1,80}}?) ?[\[(]({_BRACKETED_TIME})[\])](\**:.*)")
_BRACKETED_SPEAKER = re.compile(r"\[(speaker[ _]?\w{1,3})\] ", re.IGNORECASE)
_LONGEST_LABEL = 160
_NOT_IN_A_NAME = re.compile(r"^[<{\"“]|[;=]|[?!] |\w{5}\. \w+ [a-z]|\([^)]*$")
_ASIDE = re.compile(r" ?[(\[].*[)\]]")
_PARTICLES = frozenset(
    ["al", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "el", "la", "le", "van", "von"]
)
_PROSE_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a an the this that these those one two i we you he she it they my our your his her its their me us them
        is are was were be am has have had do does did can will would should said says and but or so if as to of for on
        at by with about like not no yes here there what how why it's here's that's i'm let's please just also""",
    )
)
# A label that ends with one of these heads a list or a remark.
_HEADINGS = frozenset(
    re.findall(
        r"\S+",
        """note notes nb n.b. ps p.s. p.s pps edit update agenda todo to-do list items steps example e.g. reminder
        fyi btw tl;dr summary subject title topic date time location duration attendees participants present link
        url warning address deadline total mailto tel re""",
    )
)


def parse_turns(text: str) -> list[Turn]:
    """Read `Name: text` lines. A line with no name continues the turn before it."""
    return join_lines(label_lines(text.splitlines()))


def label_lines(lines: Iterable[str]) -> Iterator[Turn]:
    """Each line that is not blank as a turn, whose speaker is empty unless the line opens with one.

    What precedes a colon is judged by its form and by how often it opens a line, so all the lines are read first.
    """
    queue = deque(filter(None, map(clean, lines)))
    spaced, unspaced, bare = _count_labels(queue)
    names_stand_alone = bare.total() > spaced.total()
    regulars = _regular_speakers(spaced + Counter({x: n for x, n in bare.items() if names_stand_alone or x in spaced}))
    line, awaiting_text = "", False
    while queue:
        previous, line = line, queue.popleft()
        label, _, text = line.partition(": ")
        if text and label in regulars:  # Nearly every line.
            awaiting_text = False
            yield Turn(regulars[label], text)
            continue
        label, text, time, whole = _split(line)
        name = regulars.get(label)
        if name is None and (name := _name_in(label)):
            repeated = spaced[name] + unspaced[label] > 1
            possible = (not awaiting_text if text else names_stand_alone or time) and not _is_heading(name)
            if not (possible and (repeated or _opens_turn(name, label, text, previous))):
                name = ""
        awaiting_text = bool(name and not text and (names_stand_alone or time))
        yield Turn(name, text.lstrip(), time) if name else Turn("", whole, time if line[0] in "[(" else None)


def _count_labels(lines: Iterable[str]) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """How often each label has after its colon a space, some other character, or nothing."""
    spaced: Counter[str] = Counter()
    unspaced: Counter[str] = Counter()
    bare: Counter[str] = Counter()
    for line in lines:
        label, _, text = line.partition(": ")
        if text and label in spaced:
            spaced[label] += 1
        elif (parts := _split(line))[0]:
            {" ": spaced, "": bare}.get(parts[1][:1], unspaced)[parts[0]] += 1
    return spaced, unspaced, bare


def join_lines(lines: Iterable[Turn], merge: bool = False) -> list[Turn]:
    """Add each line with no speaker to the turn before it. With `merge`, a speaker's consecutive lines join too."""
    turns: list[Turn] = []
    more: list[str] = []

    def finish() -> None:
        speaker, text, time = turns[-1]
        turns[-1] = Turn(speaker, " ".join(filter(None, (text, *more))), time)
        more.clear()

    for line in lines:
        if turns and (not line.speaker or merge and line.speaker == turns[-1].speaker):
            more.append(line.text)
            continue
        if more:
            finish()
        turns.append(line)
    if more:
        finish()
    return turns


def looks_like_name(label: str) -> bool:
    """Whether no word of `label` is in lower case, asides and particles apart: `Okoro, Delphine (she/her)`."""
    return all(not word.islower() or word in _PARTICLES for word in _ASIDE.sub("", label).split())


def _split(line: str) -> tuple[str, str, str | None, str]:
    """A line's label, what follows the colon, its time, and its text should the label prove to be no speaker."""
    time, whole = None, line
    if (line[0] in "[(" or line[0].isdigit()) and (stamp := _LEADING_TIME.match(line)):
        time, line = stamp[1] or stamp[2], line[stamp.end() :]
        whole = line if stamp[1] else whole
    if line[:1] == "[" and (tag := _BRACKETED_SPEAKER.match(line)):
        return tag[1], line[tag.end() - 1 :], time, whole
    label, colon, text = line.partition(":")
    if "：" in label:
        label, colon, text = line.replace("：", ": ", 1).partition(":")
    if text[:1].isdigit() and label[-1:].isdigit():  # The colon of a clock time.
        if not (stamp := _TIME_AFTER_NAME.fullmatch(line)):
            return "", "", time, whole
        time = stamp[2]
        label, _, text = (stamp[1] + stamp[3]).partition(":")
    if not colon or len(label) > _LONGEST_LABEL or text.startswith(("//", "\\")):
        return "", "", time, whole
    return label, text.removeprefix("**") if "**" in label else text, time, whole


@lru_cache(maxsize=4096)
def _name_in(label: str) -> str:
    """`label` without bullets, bold marks or square brackets; empty if it could be nobody's name."""
    name = re.sub(r"^(?:[-–—•*]|>+) |^>>|\*\*", "", label).strip()
    if name.startswith("[") and name.find("]") == len(name) - 1:
        name = name[1:-1].strip()
    return name if 0 < len(_words(name)) <= 8 and not _NOT_IN_A_NAME.search(name) else ""


def _words(name: str) -> list[str]:
    return _ASIDE.sub("", name).lower().split()


def _is_heading(name: str) -> bool:
    return _words(name)[-1] in _HEADINGS


def _regular_speakers(opened: Counter[str]) -> dict[str, str]:
    """Label to name, for those that open several lines. `Subject:` may be a person, if it opens a fifth of them."""
    many = max(2, opened.total() / 5)
    names = ((label, _name_in(label), count) for label, count in opened.items() if count > 1)
    return {label: name for label, name, count in names if name and (count > many or not _is_heading(name))}


def _opens_turn(name: str, label: str, text: str, previous: str) -> bool:
    """Whether a label that seldom opens a line is a speaker, not the start of a sentence that has a colon."""
    if text[:1].strip() and (label.endswith(" ") or not looks_like_name(name)):  # "Noted :)" or "ratio a:b"
        return not previous and not label.endswith(" ")
    if looks_like_name(name):
        return True
    words = _words(name)
    if not previous:
        return len(words) <= 3 or _PROSE_WORDS.isdisjoint(words)
    mid_sentence = name[0].islower() and len(previous) > 40 and (previous[-1].isalpha() or previous[-1] == ",")
    return not mid_sentence and (len(words) == 1 or len(words) <= 4 and _PROSE_WORDS.isdisjoint(words))
