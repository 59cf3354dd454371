"""Ordinary first names in place of the speaker labels that BART copies badly, and the way back."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count

from .mentions import FormFinder, Mention
from .people_words import CALENDAR, MEN, ROLES, WOMEN
from .speaker_labels import Name, full_forms, is_plain, name_in, short_forms, unaccented
from .spoken_names import spoken_names
from .turns import Turn, speakers_of
from .word_lists import STOP_WORDS, WORD_NAMES

_WRITTEN_NAME = re.compile(r"(?<!\w)(?:(?:Mr|Mrs|Ms|Miss)\.? )?(?P<name>[A-Z]\w*)(?P<end>(?<=s)['’](?= )|\.(?!\.))?")
_NAMING = re.compile(r"(?:\bname is |\bis called |(?:self|selves) as |\w-)$")
_SPARE_NAMES = tuple(name.capitalize() for name in sorted((WOMEN | MEN) - WORD_NAMES) if len(name) > 3)


@dataclass(frozen=True)
class StandIns:
    """The speakers of one transcript as the model sees them.

    Attributes:
        names: the stand-in of each label that has one.
        full_forms: the speaker, as the model knows them, whom each unmistakable lower-case form means.
        short_forms: the speakers who bear each first name or surname.
        shared: the short forms that someone who does not speak bears too.
        genderless: the speakers whose name for the model says nothing true about their gender.
    """

    names: Mapping[str, str] = field(default_factory=dict)
    full_forms: Mapping[str, str] = field(default_factory=dict)
    short_forms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    shared: frozenset[str] = frozenset()
    genderless: frozenset[str] = frozenset()

    def apply(self, text: str, speaker: str = "") -> str:
        """`text` as the model sees it. `speaker` is the label of whoever said it."""
        pieces, end = [], 0
        for mention in self._finder.find(text):
            if name := self._meant_by(mention, self.names.get(speaker, speaker)):
                pieces += [text[end : mention.start].removesuffix("@"), name]
                end = mention.end
        return "".join([*pieces, text[end:]])

    def apply_to_turns(self, turns: Sequence[Turn]) -> list[Turn]:
        """Any of the transcript's turns as the model sees them."""
        return [
            Turn(self.names.get(speaker, speaker), self.apply(text, speaker), time) for speaker, text, time in turns
        ]

    def restore(self, text: str) -> str:
        """What the model wrote, with the labels as the transcript has them."""
        return _WRITTEN_NAME.sub(self._restored, text) if self.names else text

    @cached_property
    def _finder(self) -> FormFinder:
        return FormFinder([*self.full_forms, *self.short_forms])

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {name: label for label, name in self.names.items()}

    def _meant_by(self, mention: Mention, speaker: str) -> str | None:
        if mention.form in self.full_forms:
            return None if mention.written.endswith(" a") else self.full_forms[mention.form]  # "the speaker a question"
        if mention.is_ordinary_word() or mention.is_namesake():
            return None
        bearers = self.short_forms[mention.form]
        if speaker in bearers and mention.is_introduction():
            return speaker
        others = [bearer for bearer in bearers if bearer != speaker]
        sure = len(others) == 1 and (mention.form not in self.shared or mention.is_address())
        return others[0] if sure else None

    def _restored(self, match: re.Match[str]) -> str:
        name, end = match["name"], match["end"] or ""
        if (label := self._labels.get(name)) is None:
            return match[0]
        before, after = match.string[max(0, match.start() - 12) : match.start()], match.string[match.end() :][:2]
        if name not in self.genderless and (_NAMING.search(before) or re.fullmatch("-[A-Z]", after)):
            return match[0]  # "SPEAKER_00's name is Maya", and "Anne-Marie" is not Anne.
        if end == ".":
            return label.removesuffix(".") + end
        return label + (end + "s" if end and not label.endswith("s") else end)


def use_stand_ins(turns: Sequence[Turn], spare_names: Sequence[str]) -> tuple[list[Turn], StandIns]:
    """Give every awkward label a distinct stand-in: the speaker's own first name if that is safe, else a spare one."""
    people = {label: name_in(label) for label in speakers_of(turns)}
    if all(is_plain(label) and name.first == label for label, name in people.items()):
        return list(turns), StandIns()
    spoken = _spoken(turns, people)
    people |= spoken
    bearers: dict[str, list[str]] = {}
    for label, name in people.items():
        for form in short_forms(label, name):
            bearers.setdefault(form, []).append(label)
    shared, misleading = _other_uses(turns, people, bearers)
    first_names = Counter(name.first for name in people.values() if name.first)
    unused = _unused_names(spare_names, turns)
    names, genderless = {}, set()
    for label, name in people.items():
        if is_plain(label) and label not in spoken and (label == name.first or first_names[name.first] < 2):
            genderless |= set() if any(name) else {label}
        elif (own := _own_name(name)) and len(bearers.get(own.lower(), ())) == 1 and own.lower() not in misleading:
            names[label] = own
        else:
            is_role = label.lower() in ROLES and label.capitalize() not in {*people, *names.values()}
            names[label] = label.capitalize() if is_role else next(unused)
            genderless.add(names[label])
    stand_ins = replace(_with_forms(names, people, bearers), shared=shared, genderless=frozenset(genderless))
    return stand_ins.apply_to_turns(turns), stand_ins


def _spoken(turns: Sequence[Turn], people: Mapping[str, Name]) -> dict[str, Name]:
    """Names from the text for the labels that hold none in Latin letters."""
    nameless = {label for label, name in people.items() if not re.search("[A-Za-z]", name.first + name.surname)}
    taken = {form for label, name in people.items() for form in short_forms(label, name)}
    return spoken_names(turns, nameless, taken) if nameless else {}


def _own_name(name: Name) -> str | None:
    """The first name, if BART copies it well and would not write it for another reason."""
    own = unaccented(name.first)
    usable = re.fullmatch("[A-Z][a-z]+", own) and own.lower() not in STOP_WORDS and own.lower() not in CALENDAR
    return own if usable else None


def _other_uses(
    turns: Sequence[Turn], people: Mapping[str, Name], bearers: Mapping[str, Sequence[str]]
) -> tuple[frozenset[str], set[str]]:
    """The speakers' names that someone else bears, and those that stand capitalised for anything but the speaker."""
    full = {form for label, name in people.items() for form in full_forms(label, name)} - bearers.keys()
    finder, shared, misleading = FormFinder([*full, *bearers]), set(), set()
    for speaker, text, _ in turns:
        for mention in finder.find(text):
            if mention.form in full or mention.written.islower():
                continue
            if mention.is_ordinary_word():
                misleading.add(unaccented(mention.form))
            elif mention.is_namesake() or (bearers[mention.form] == [speaker] and not mention.is_introduction()):
                shared.add(mention.form)
    return frozenset(shared), misleading | set(map(unaccented, shared))


def _with_forms(names: Mapping[str, str], people: Mapping[str, Name], bearers: Mapping[str, Sequence[str]]) -> StandIns:
    """A plain label stays, and so does its first name; its surname and handles become the label."""
    seen_as = {label: names.get(label, label) for label in people}
    owners: dict[str, list[str]] = {}
    for label, name in people.items():
        for form in full_forms(label, name) if label in names or all(name[:2]) else ():
            owners.setdefault(form, []).append(label)
    unmistakable = owners.keys() - bearers.keys()
    full = {form: seen_as[owners[form][0]] for form in unmistakable if len(owners[form]) == 1}
    full |= {label.lower(): seen_as[label] for label in people if label.lower() in unmistakable}
    short = {
        form: [seen_as[label] for label in labels]
        for form, labels in bearers.items()
        if any(label in names or (people[label].first and form == people[label].surname.lower()) for label in labels)
    }
    return StandIns(names, full, short)


def _unused_names(names: Sequence[str], turns: Sequence[Turn]) -> Iterator[str]:
    """Names that the turns lack, from a place in the list that varies, so that no one name comes to mean a stand-in."""
    text = unaccented(" ".join({word for turn in turns for word in f"{turn.speaker} {turn.text}".lower().split()}))
    start = 7 * len(turns) % len(names)
    for lap in count():
        for name in dict.fromkeys(chain(names[start:], names[:start], _SPARE_NAMES)):
            if (candidate := f"{name}{lap or ''}").lower() not in text:
                yield candidate
