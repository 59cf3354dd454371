"""A section's note without its roll calls and small talk."""

import re
from collections.abc import Sequence

from .small_talk import is_chatter_note
from .wording import any_of, sentences_of, words_of

_AND = r"(?:,? and |, )"
_TOGETHER = re.compile(
    " (?:all |are |were |will |have )?"
    + any_of(
        "discuss\\w*, talk\\w*, trying, working, agreed?, decided?, evaluat\\w+, looking, going through, give, want"
    )
)


def edited(note: str, speakers: Sequence[str], equipment_is_topic: bool) -> str:
    """The sentences worth showing. `speakers` are those of the note's section."""
    sentences = filter(words_of, sentences_of(_without_roll_calls(note, speakers)))
    return " ".join(dict.fromkeys(each for each in sentences if not is_chatter_note(each, equipment_is_topic)))


def _without_roll_calls(note: str, speakers: Sequence[str]) -> str:
    """Taught on chats between two or three, the model opens a meeting's note by listing everyone, some twice."""
    label = "|".join(map(re.escape, sorted(speakers, key=len, reverse=True))) or "(?!)"
    name = rf"{label}|(?!(?:{label})\b)[A-Z][\w'-]+(?: [A-Z][\w-]*){{0,3}}"  # One way to match each, or time explodes.

    def shorter(match: re.Match[str]) -> str:
        listed = re.findall(name, match[0])
        people = list(dict.fromkeys(listed))
        present = len(set(people) & set(speakers))
        if len(people) > 2 and present > 1:
            together = present > len(speakers) / 2 and _TOGETHER.match(note, match.end())
            if together or present == len(speakers) or (len(people) < len(listed) and present > 2):
                return "The group"
        if len(people) in (1, len(listed)):
            return match[0]
        return f"{', '.join(people[:-1])} and {people[-1]}"

    return re.sub(rf"(?:^|(?<=[.!?] ))(?:{name})(?:{_AND}(?:{name})){{2,}}(?= [a-z])(?! and )", shorter, note)
