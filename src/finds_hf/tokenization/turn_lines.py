"""The one parser of `Name: text` lines."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import lru_cache

from .turns import Turn, clean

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
