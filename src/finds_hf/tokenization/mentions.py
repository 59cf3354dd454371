"""Finding names in text, and telling from the words around one whether it means a speaker."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .people_words import CALENDAR, FEMALE_NOUNS, GIVEN_NAMES, MALE_NOUNS, PERSON_NOUNS, TITLES
from .word_lists import STOP_WORDS, WORD_NAMES, words

GREETING = (
    r"(?:hi+|hey+|hello+|hiya|dear|thanks|thank you|thx|cheers|bye|goodbye|morning|afternoon|evening|night|sorry"
    r"|welcome|congrats|congratulations|birthday)"
)
INTRODUCTION = r"(?:my name(?: is|['’]s)|i['’]?m|i am|this is|it['’]s|call me)"

_PIECE = re.compile(r"\w+|[^\w\s]")
_JOINED_BEFORE = re.compile(r"\w[-./@]?$")  # As in an address or a double name.
_JOINED_AFTER = re.compile(r"[./@]?\w|-[A-Z\d]")
_WORD_BEFORE = re.compile(r"([\w'’]+)(\.?) $")
_WORD_AFTER = re.compile(r" (\w+)")
_GREETED = re.compile(rf"\b{GREETING},? $", re.IGNORECASE)
_INTRODUCED = re.compile(rf"\b{INTRODUCTION} $", re.IGNORECASE)
_OPENS = re.compile(r"(?:^|[.!?] )$")
_CLOSES = re.compile(r" ?(?:[,.!?:]|$)")
_DOES = re.compile(r"['’]s\b| (?:will|is|was|has|had|can|could|should|would|and|said|says|told|wants|needs|\w+ed)\b")
_RELATIONS = FEMALE_NOUNS | MALE_NOUNS | PERSON_NOUNS | frozenset(words("another other saint st"))
_BEFORE_THING = frozenset(words("a an the this that my your his her our their"))
_BEFORE_DATE = frozenset(words("in of on by since until till from next last early late mid during before after for"))
_CONTEXT = 32


class Mention(NamedTuple):
    """A place in `text` that holds `form`, in any case."""

    text: str
    start: int
    end: int
    form: str

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def before(self) -> str:
        return self.text[max(0, self.start - _CONTEXT) : self.start]

    @property
    def after(self) -> str:
        return self.text[self.end : self.end + _CONTEXT]

    def is_address(self) -> bool:
        """As in "Thanks Ann", "Ann, can you" and "Right, Ann?"."""
        if self.before.endswith("@") or _GREETED.search(self.before):
            return not self.after.startswith(("'", "’"))
        return bool((self.before.endswith(", ") or _OPENS.search(self.before)) and _CLOSES.match(self.after))

    def is_introduction(self) -> bool:
        """As in "this is Ann", "Ann here" and a signature."""
        if self.after.startswith(("'", "’")):
            return False
        return bool(_INTRODUCED.search(self.before)) or self.after.startswith((" here", " speaking")) or not self.after

    def is_namesake(self) -> bool:
        """Whether this is part of another person's name, as in "Tom Hanks", "Mrs Lee" and "my cousin Tom"."""
        following = _WORD_AFTER.match(self.after)
        if following and following[1].istitle() and not _is_everyday(following[1].lower()):
            return True
        if not (previous := _WORD_BEFORE.search(self.before)):
            return False
        word = previous[1].lower()
        named = previous[1].istitle() and word in GIVEN_NAMES and not _is_everyday(word)
        titled = word in TITLES and self.form not in GIVEN_NAMES
        return titled or (not previous[2] and (named or word in _RELATIONS))

    def is_ordinary_word(self) -> bool:
        """As in "in May", "Will you", "the bill" and "Mark it done"."""
        is_word = self.form in WORD_NAMES or _is_everyday(self.form)
        previous, following = _WORD_BEFORE.search(self.before), _WORD_AFTER.match(self.after)
        if is_word and following and following[1][0].isdigit():
            return True
        if self.written.islower():
            only_a_name = self.form in GIVEN_NAMES and not is_word
            return not (only_a_name or (_GREETED.search(self.before) and _CLOSES.match(self.after)))
        word = previous[1].lower() if previous and not previous[2] else ""
        if self.form in CALENDAR:
            return word[:1].isdigit() or word in _BEFORE_DATE or not (self.is_address() or self._acts(word))
        if is_word and _OPENS.search(self.before):
            return not (self.is_address() or _DOES.match(self.after))
        return word in _BEFORE_THING - {"this", "that", "her"} and (is_word or self.form not in GIVEN_NAMES)

    def _acts(self, previous: str) -> bool:
        """Whether a month's name stands where only a person's would."""
        if previous in ("ask", "asked", "tell", "told", "with", "call", "thank") or self.is_introduced():
            return True
        return bool(_DOES.match(self.after)) and not self.after.startswith((" is", " was", " and", " would"))

    def is_introduced(self) -> bool:
        return bool(_INTRODUCED.search(self.before)) and not self.before.lower().endswith(("it's ", "it’s "))


def _is_everyday(word: str) -> bool:
    return word in STOP_WORDS or word in CALENDAR


class FormFinder:
    """Finds any of many lower-case forms in time that does not grow with their number."""

    def __init__(self, forms: Iterable[str]) -> None:
        self._forms = set(forms)
        lengths: dict[str, set[int]] = {}
        for form in self._forms:
            if opening := _PIECE.match(form):
                lengths.setdefault(opening[0], set()).add(len(form))
        self._lengths = {opening: sorted(sizes, reverse=True) for opening, sizes in lengths.items()}

    def find(self, text: str) -> Iterator[Mention]:
        """The longest forms that stand as whole words, from left to right."""
        if not self._lengths or self._lengths.keys().isdisjoint(_PIECE.findall(text.lower())):
            return
        end = 0
        for piece in _PIECE.finditer(text):
            if (start := piece.start()) < end or piece[0].lower() not in self._lengths:
                continue
            if _JOINED_BEFORE.search(text[max(0, start - 2) : start]):
                continue
            for length in self._lengths[piece[0].lower()]:
                form = text[start : start + length].lower()
                if form in self._forms and not _JOINED_AFTER.match(text, start + length):
                    end = start + len(form)
                    yield Mention(text, start, end, form)
                    break
