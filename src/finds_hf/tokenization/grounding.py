"""The names and numbers in a summary that its turns give no ground for."""

import re
from collections.abc import Sequence
from functools import cached_property

from .people_words import CALENDAR, FEMALE_NOUNS, GIVEN_NAMES, MALE_NOUNS, NICKNAMES, PERSON_NOUNS, ROLES, TITLES
from .quantities import Quantities, stated_numbers
from .speaker_labels import unaccented
from .turns import Turn
from .word_lists import STOP_WORDS, words

_LETTERS = re.compile(r"[^\W\d_]+")
_CAPITALISED = re.compile(r"(?<![\w'’])(?![a-z])[^\W\d_]{2,}")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:] |[\"“(])$")
_AFTER_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof)\. $")
_AS_A_NAME = re.compile(r"['’]s\b|(?:,| and) [A-Z]| (?:is|was|has|will|can|does|did|[a-z]+(?:[^s]s|ed))\b")
_WORD_ENDING = re.compile(r"(?:ing|ly|ed|tion|ment|ness|ity|[^aeiou]s|[^aiou]es|ever|wise|while|one|body|wards?)$")
# Capitalised, yet no one's name: what any summary may say, and the nouns that open sentences without an article.
_ORDINARY = (STOP_WORDS - GIVEN_NAMES).union(
    TITLES,
    ROLES,
    PERSON_NOUNS,
    FEMALE_NOUNS,
    MALE_NOUNS,
    words("""
    tv pm internet id pc sms gif cv dvd eur usd gbp pln euro euros email today tomorrow tonight yesterday breakfast
    lunch dinner supper class school work weather traffic food coffee party payment delivery life time everyday next
    last first second two three four five people women men children due despite plus thus hence moreover
    furthermore happy merry road street avenue bridge
    """),
)
_SHORT_FOR = {
    "christmas": "xmas",
    "facebook": "fb",
    "instagram": "ig insta",
    "youtube": "yt",
    "thursday": "thurs",
    "twitter": "tweet tweets tweeted",
    **dict.fromkeys(words("america american states united us usa"), "us usa america american states"),
    **dict.fromkeys(words("britain british england english uk"), "uk britain british england english"),
    **dict.fromkeys(words("france french"), "france french"),
    **dict.fromkeys(words("spain spanish"), "spain spanish"),
    **dict.fromkeys(words("poland polish"), "poland polish"),
    **dict.fromkeys(words("netherlands holland dutch"), "netherlands holland dutch"),
}
_OF_A_PEOPLE = re.compile(r"(?:i?ans?|ese|ish)$")


class Grounds:
    """The words and numbers of some turns, speakers' names included."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._text = "\n".join(f"{turn.speaker}: {turn.text}" for turn in turns)
        self._words = set(_LETTERS.findall(unaccented(self._text).lower()))

    def invented(self, summary: str) -> list[str]:
        """Each invented name or number, from the space before it, so that "$50" is one word."""
        found = [match for match in _CAPITALISED.finditer(summary) if self._is_invented_name(match)]
        found += [match for match in stated_numbers(summary) if not self._quantities.include(match)]
        return [summary[summary.rfind(" ", 0, match.start()) + 1 : match.end()] for match in found]

    @cached_property
    def _quantities(self) -> Quantities:
        return Quantities(self._text)

    @cached_property
    def _capitalised(self) -> list[str]:
        return [word.lower() for word in _CAPITALISED.findall(unaccented(self._text))]

    def _is_invented_name(self, match: re.Match[str]) -> bool:
        word = unaccented(match[0]).lower()
        if self._words.issuperset(_LETTERS.findall(word)) or word in _ORDINARY or not match[0][0].isupper():
            return False
        before = match.string[max(0, match.start() - 8) : match.start()]
        if word == "eve" and before.endswith(("'s ", "’s ", "mas ")):
            return False
        may_be_any_word = _OPENS_SENTENCE.search(before) and not _AFTER_TITLE.search(before)
        reads_as_a_name = _AS_A_NAME.match(match.string, match.end()) and not _WORD_ENDING.search(word)
        if may_be_any_word and not (word in GIVEN_NAMES or word in CALENDAR or reads_as_a_name):
            return False
        return not (self._has_form_of(word) or self._has_initials(match))

    def _has_form_of(self, word: str) -> bool:
        """A plural, an abbreviation, a nickname, or a country for its people."""
        if not self._words.isdisjoint([f"{word}s", word.removesuffix("s"), *_SHORT_FOR.get(word, "").split()]):
            return True
        if word.removesuffix("s") in CALENDAR:
            return any(word[:length] in self._words for length in (3, 4))
        if any(word in forms and not forms.isdisjoint(self._capitalised) for forms in NICKNAMES):
            return True
        if word in GIVEN_NAMES:  # Dan for Daniel and back, but not Ann for Anna, which is a slip.
            names = (name for name in self._capitalised if len(name) > 2 and name not in STOP_WORDS)
            pairs = (sorted((name, word), key=len) for name in names)
            return any(long.startswith(short) and len(long) - len(short) > 1 for short, long in pairs)
        alike = (other for other in self._words if other[:3] == word[:3])
        return any(_is_people_of(other, word) or _is_people_of(word, other) for other in alike)

    def _has_initials(self, match: re.Match[str]) -> bool:
        """New York for NY, and NY for New York."""
        if match[0].isupper():
            return match[0] in self._text or match[0].lower() in "".join(word[0] for word in self._capitalised)
        phrases = re.finditer(r"[A-Z]\w+(?: [A-Z]\w+)+", match.string)
        phrase = next((each[0] for each in phrases if each.start() <= match.start() < each.end()), "")
        initials = "".join(word[0] for word in phrase.split())
        return bool(phrase) and re.search(rf"\b{re.escape(initials)}[A-Z]?\b", self._text) is not None


def _is_people_of(people: str, place: str) -> bool:
    """As Italian is of Italy, Japanese of Japan and German of Germany."""
    stem = _OF_A_PEOPLE.sub("", people)
    return stem != people and len(stem) > 3 and place.startswith(stem) and len(place) - len(stem) <= 3
