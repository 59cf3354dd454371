"""The names that speakers with opaque labels give themselves, or are addressed by."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from .mentions import GREETING, INTRODUCTION, Mention
from .people_words import CALENDAR, FEMALE_NOUNS, GIVEN_NAMES, MALE_NOUNS, PERSON_NOUNS, PET_NAMES, ROLES, TITLES
from .speaker_labels import Name, name_in, unaccented
from .turns import Turn
from .word_lists import STOP_WORDS

_WORD = r"(?!I\b)[A-ZÀ-Þ][a-zß-ž]+(?:-[A-Z][a-z]+)?"
_NAME = re.compile(rf"(?<![\w'’-])(?:(?:Mr|Mrs|Ms|Miss|Dr|Prof)\.? )?{_WORD}(?: {_WORD})?(?![\w'’-])")
_LEADING_WORD = re.compile(rf"(?i:{GREETING}|ok|okay|yes|yeah|no|oh|so|well|and|but|good) ")
_GREETED = re.compile(rf"(?<!our )(?<!day )(?<!last )\b{GREETING}(,?) $", re.IGNORECASE)
_PAUSE = re.compile(r" ?(?:[^\w\s&]|$)| (?:I|[Hh]ow)\b")
_THANKED = re.compile(r"\b(?:thanks|thank you|thx|cheers|sorry|congrat\w+),? $", re.IGNORECASE)
_CERTAIN_INTRODUCTION = re.compile(r"\bmy name(?: is|['’]s) $", re.IGNORECASE)
_OPENING_INTRODUCTION = re.compile(rf"(?:^|[.!?,] |\b{GREETING} ){INTRODUCTION} $", re.IGNORECASE)
_SAYS_I = re.compile(r"\b(?:i['’]?m|i am|call me) $", re.IGNORECASE)
_AFTER_INTRODUCTION = re.compile(r" ?(?:[,.!]|$)| (?:from|with|at|and I|calling|here|speaking)\b")
_ANNOUNCES = re.compile(r" (?:here|speaking)(?:[,.!]|$)")
_LISTED_OR_APPOSED = re.compile(r"(?:\b(?:my|his|her|our|your|their) \w+|(?<=[\w,] )[A-Z][a-z]+), $")
_GOES_ON = re.compile(r", (?:[A-Z][a-z]+(?:,| and)|(?:my|our|the|who|he|she|I think)\b)")
_NO_NAMES = (
    (STOP_WORDS | CALENDAR) - GIVEN_NAMES | PET_NAMES | ROLES | TITLES | FEMALE_NOUNS | MALE_NOUNS | PERSON_NOUNS
)
_SURE = 2  # The votes that settle a name. In a group, one address may be answered by someone else.


def spoken_names(turns: Sequence[Turn], nameless: Collection[str], taken: Collection[str]) -> dict[str, Name]:
    """A name for each `nameless` speaker whom the turns leave in little doubt, other than the lower-case `taken`."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    said_by: defaultdict[str, set[str]] = defaultdict(set)
    names: dict[str, Name] = {}
    speakers = {turn.speaker for turn in turns}
    for place, (turn, neighbours) in enumerate(zip(turns, _neighbours(turns), strict=True)):
        for mention, name in _names_in(turn.text):
            key = (name.first or name.surname).lower()
            if _introduces(mention, name, place):
                votes[key][turn.speaker] += 2 * _SURE
            else:
                said_by[key].add(turn.speaker)
                if not _addresses(mention, name):
                    continue
                previous, following = neighbours
                thanked = _THANKED.search(mention.before)
                votes[key][previous or following if thanked else following or previous] += 1
            names[key] = max(names.get(key, name), name, key=lambda parts: sum(map(bool, parts)))
    found: dict[str, Name] = {}
    for key in sorted(votes, key=lambda key: -votes[key].total()):
        speaker, count = votes[key].most_common(1)[0]
        sure = count >= _SURE or len(speakers - said_by[key]) == 1  # Everyone else has said the name.
        clear = sure and 3 * count >= 2 * votes[key].total() and speaker not in said_by[key]
        if clear and speaker in nameless and key not in taken:
            known = found.setdefault(speaker, names[key])
            if not known.surname and not names[key].first:  # Called both "Ann" and "Ms Lee".
                found[speaker] = names[key]._replace(first=known.first)
    return found


def _neighbours(turns: Sequence[Turn]) -> list[tuple[str, str]]:
    """For each turn, the nearest other speakers before and after it."""

    def last_other(ordered: Sequence[Turn]) -> Iterator[str]:
        other = current = ""
        for turn in ordered:
            if turn.speaker != current:
                other, current = current, turn.speaker
            yield other

    return list(zip(last_other(turns), reversed(list(last_other(turns[::-1]))), strict=True))


def _names_in(text: str) -> Iterator[tuple[Mention, Name]]:
    place = 0
    while match := _NAME.search(text, place):
        if leading := _LEADING_WORD.match(match[0]):  # "Hi Ann Lee" is no "Hi Ann".
            place = match.start() + leading.end()
            continue
        place = match.end()
        if match[0].lower() in _NO_NAMES:
            continue
        written = match[0]
        if written.rpartition(" ")[2].lower() in STOP_WORDS - GIVEN_NAMES:  # "Hi Ann How are you"
            written = written.rpartition(" ")[0]
        name = name_in(written)
        if any(name[:2]) and (name.title or name.first.lower() not in _NO_NAMES):
            yield Mention(text, match.start(), match.start() + len(written), written.lower()), name


def _is_known(name: Name) -> bool:
    return bool(name.title) or unaccented(name.first).lower() in GIVEN_NAMES


def _introduces(mention: Mention, name: Name, place: int) -> bool:
    if _CERTAIN_INTRODUCTION.search(mention.before):
        return True
    if _ANNOUNCES.match(mention.after) and not re.search(r"\w $", mention.before):
        return _is_known(name)
    if not (_OPENING_INTRODUCTION.search(mention.before) and _AFTER_INTRODUCTION.match(mention.after)):
        return False
    if _SAYS_I.search(mention.before):  # "I'm Polish" names nobody.
        return _is_known(name) or bool(name.surname) or not re.search(r"(?:ish|an|ese|ch|ic)$", mention.form)
    on_the_phone = mention.after.startswith((" from", " calling", " here", " speaking"))
    return place < 3 and (on_the_phone or _is_known(name) and re.search(GREETING, mention.before, re.I) is not None)


def _addresses(mention: Mention, name: Name) -> bool:
    if greeted := _GREETED.search(mention.before):
        if _PAUSE.match(mention.after):
            return _is_known(name) or not greeted[1]
        return _is_known(name) and not greeted[1] and not mention.after.startswith((" and ", " &", " is ", " has "))
    if not (_is_known(name) and mention.is_address()) or (name.first and name.surname) or mention.form in CALENDAR:
        return False
    if _LISTED_OR_APPOSED.search(mention.before) or _GOES_ON.match(mention.after):
        return False
    return mention.before.endswith(", ") or mention.after.startswith((", ", "! "))  # "Who?" "Ann." addresses nobody.
