"""No "he" or "she" for a speaker whose gender the transcript does not give.

Within a sentence the pronoun becomes "they". At its start, where "They" would mean everyone, it becomes the name.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from .people_words import CALENDAR, FEMALE_NOUNS, GIVEN_NAMES, MALE_NOUNS, PERSON_NOUNS, ROLES, TITLES, gender_of
from .turns import Turn
from .word_lists import STOP_WORDS, words
from .wording import sentences_of, words_of

_GENDERS = dict.fromkeys(words("he him his himself"), "he") | dict.fromkeys(words("she her hers herself"), "she")
_PRONOUN = re.compile(rf"\b(?:{'|'.join(_GENDERS)})\b", re.IGNORECASE)
_TOKEN = re.compile(r"(\w+)(['’]\w*)?|[,;:]")
_NOUNS = FEMALE_NOUNS | MALE_NOUNS | PERSON_NOUNS | ROLES - {"me", "room", "service", "support", "team", "marketing"}
_OPENS_CLAUSE = frozenset(
    words("that because as since when if while but so after before although until whether why what where how , ; :")
)
_BEFORE_SUBJECT = frozenset(words("a an the his her their and , new old little best"))
_AUXILIARIES = dict(zip(words("is was has does"), words("are were have do"), strict=True))
_AUXILIARIES |= {f"{one}n": f"{many}n" for one, many in _AUXILIARIES.items()}  # The "t" of "isn't" is apart.
_ADVERBS = frozenset(
    words("""
    already also always almost even ever first just later never no not now often once only perhaps rather sometimes
    soon still then too himself herself longer
    """)
)
# Verbs that follow "and" more often than the plural nouns that look like them.
_VERBS = frozenset(
    words("""
    advises agrees asks believes decides enjoys expects feels finds gets gives goes hates hopes intends invites keeps
    knows likes lives looks loves makes misses needs offers plans prefers promises recommends refuses says seems sends
    suggests takes tells thinks tries wants wishes wonders works
    """)
)
_BEFORE_VERB = re.compile(r" (?:been|got|had|done|seen|bought|lost|made|forgotten|found|left|sent|met|heard|taken)\b")
_PAST_WITH_OBJECT = re.compile(r" \w+ed (?:an?|the|his|her|it|some|them|him)\b")
_FILLER = re.compile(r" (?:just|already|never|also|not|always|finally|recently)\b")
# After these words, or at a stop, "her" is an object; and so it is between "give" and the like and what is given.
_AFTER_OBJECT = frozenset(
    words("""
    a about after again an and another any anymore anything around as at away because before but by down during enough
    everything for from here how if in into it more now of off on or out over since so some something soon that the
    there these this to today tomorrow tonight too until up what when where whether which while who why with yesterday
    yet his her their one later he she they
    """)
)
_TAKES_BARE_VERB = re.compile(r"\b(?:let|help|ma[kd]e|wish)(?:s|es|ed|ing)? $")
_BARE_VERBS = frozenset(
    words("""
    be buy carry choose come decide do feel find fix get go good happy know laugh learn look luck make move pack pay
    pick prepare see stay study take think understand use write
    """)
)
_PUTS_BACK = re.compile(r"\b(?:call|pay|paid|text|write|get|take|bring|drive|pick|ring|walk|give)\w* $")


class Person(NamedTuple):
    """One mention of someone in a summary. A `subject` opens a clause; an `owner` is followed by 's."""

    name: str
    gender: str | None = None
    sentence: int = 0
    clause: int = 0
    subject: bool = False
    owner: bool = False
    is_pronoun: bool = False


class Guess(NamedTuple):
    """A pronoun that guesses a speaker's gender, and the speaker, if only one can be meant."""

    word: re.Match[str]
    speaker: str | None


class Pronouns:
    """`genderless` are speakers of `turns`, by the names that the model sees."""

    def __init__(self, turns: Sequence[Turn], genderless: frozenset[str]) -> None:
        self._turns = turns
        speakers = {turn.speaker for turn in turns}
        # A summary is sure to hold the last word of a label, as "manager" of `Project Manager`.
        self._genderless = {speaker.rpartition(" ")[2].lower(): speaker for speaker in sorted(speakers & genderless)}
        self._named = {word for speaker in speakers - genderless for word in words_of(speaker)}

    def unclear_openers(self, summary: str) -> list[str]:
        """The guesses that open a sentence and could mean either of two people, so that only the model can say."""
        guesses = (guess for _, guesses in self._read(summary) for guess in guesses)
        return [word[1] for word, speaker in guesses if word[1] in ("He", "She") and not speaker]

    def without_guesses(self, summary: str) -> str:
        return " ".join(_rewritten(sentence, guesses) for sentence, guesses in self._read(summary))

    @cached_property
    def _words(self) -> set[str]:
        return {word for turn in self._turns for word in re.findall(r"\w+", turn.text)}

    @cached_property
    def _spoken_of(self) -> set[str]:
        """The genders of the people whom the turns talk about."""
        return {_GENDERS[word] for word in map(str.lower, self._words) if word in _GENDERS}

    def _read(self, summary: str) -> Iterator[tuple[str, list[Guess]]]:
        """Each sentence with its guesses."""
        if not self._genderless or not _PRONOUN.search(summary):
            yield summary, []
            return
        people: list[Person] = []
        last_named: set[str] = set()
        for number, sentence in enumerate(sentences_of(summary)):
            guesses, named = [], set[str]()
            for token, here in _places(sentence, number):
                is_in_title = token[1][0].isupper() and token.start() > 1  # As in the film "Her".
                if (gender := _GENDERS.get(token[1].lower())) and not is_in_title:
                    meant = self._antecedent(token, gender, people, here)
                    if meant is None or meant in self._genderless:
                        guesses.append((token, named.copy()))
                    is_subject = token[1].lower() == gender
                    if meant is not None:
                        people.append(Person(meant, gender, number, here.clause, is_subject, is_pronoun=True))
                elif self._is_person(token):
                    people.append(here._replace(name=token[1].lower(), gender=self._gender_of(token[1].lower())))
                    named |= {token[1].lower()} & self._genderless.keys()
            # "He calls Sam" does not mean Sam.
            yield sentence, [self._guess(token, earlier or last_named - named) for token, earlier in guesses]
            last_named = named | last_named if guesses else named or last_named

    def _guess(self, pronoun: re.Match[str], speakers: set[str]) -> Guess:
        is_clear = len(speakers) == 1 and _GENDERS[pronoun[1].lower()] not in self._spoken_of
        return Guess(pronoun, self._genderless[min(speakers)] if is_clear else None)

    def _gender_of(self, word: str) -> str | None:
        return None if word in self._genderless else gender_of(word)

    def _is_person(self, token: re.Match[str]) -> bool:
        word = token[1].lower()
        if word in _NOUNS or not token[1][0].isupper():
            return word in _NOUNS or (word in self._genderless and word in ROLES)
        if word in self._genderless or word in self._named or word in GIVEN_NAMES or word in TITLES:
            return True
        is_proper = token[1] in self._words and word not in self._words
        return is_proper and not (word in STOP_WORDS or word in CALENDAR or _follows_preposition(token))

    def _antecedent(self, pronoun: re.Match[str], gender: str, people: Sequence[Person], here: Person) -> str | None:
        """The name of the likeliest person: empty for someone whom the summary does not name, None for nobody."""
        is_object, spoken_of = _is_object(pronoun), gender in self._spoken_of
        subjects = [person for person in people if person.subject and person.sentence == here.sentence]
        subjects = [person for person in subjects if person.clause == subjects[-1].clause and not person.owner]
        ruled_out = {person.name for person in people if person.gender not in (None, gender)}
        if is_object and not _is_in_infinitive(pronoun):
            ruled_out |= {person.name for person in subjects}
        elif is_object and subjects and (spoken_of or people[-1] in subjects):
            ruled_out |= {person.name for person in subjects} & self._genderless.keys()
        fitting = [person for person in people if person.name not in ruled_out]
        is_own = not is_object and pronoun[1].lower() != gender

        def likelihood(person: Person) -> float:
            """Subjects and recent people lead. A third party needs a fitting gender, or a pronoun in the turns."""
            score = (1 if person.owner else 2) * person.subject - 1.5 * min(here.sentence - person.sentence, 2)
            score += 2 * (is_own and person in subjects)
            if person.name in self._genderless:
                return score
            matches = person.gender == gender
            if person.name in self._named:
                return score + 1.5 * matches
            score += 2 * (person.is_pronoun and person.sentence == here.sentence)
            return score + (1 + 1.25 * matches if spoken_of else 4 * matches - 3.5)

        if not fitting:
            return "" if spoken_of else None
        return max(reversed(fitting), key=likelihood).name


def _places(sentence: str, number: int) -> Iterator[tuple[re.Match[str], Person]]:
    """Each word, and the part that someone standing there would play."""
    clause, opening = 0, True
    for token in _TOKEN.finditer(sentence):
        word = (token[1] or token[0]).lower()
        if word in ("he", "she"):
            clause, opening = clause + 1, True
        if token[1]:
            yield token, Person("", None, number, clause, opening, bool(token[2]))
        if word in _OPENS_CLAUSE and not (opening and word == ","):
            clause, opening = clause + 1, True
        elif word in ("he", "she", "they", "it") or not (token[0][0].isupper() or word in _BEFORE_SUBJECT):
            opening = False


def _follows_preposition(token: re.Match[str]) -> bool:
    """Places and brands mostly do; people who are not known by their name are mostly subjects or objects."""
    return token.string[: token.start()].endswith((" in ", " at ", " on ", " the ", " a ", " from ", " to "))


def _is_in_infinitive(pronoun: re.Match[str]) -> bool:
    """As in "Alex asks Sam to call him", where the object may well be the subject."""
    before = pronoun.string[max(0, pronoun.start() - 60) : pronoun.start()]
    return re.search(r"\bto \w+ (?:\w+ ){0,4}$", before) is not None


def _is_object(pronoun: re.Match[str]) -> bool:
    if pronoun[1].lower() != "her":
        return pronoun[1].lower() == "him"
    before, following = pronoun.string[: pronoun.start()], re.match(r" [\"“$€£]?(\w+)", pronoun.string[pronoun.end() :])
    if pronoun[1] == "Her" or not following:
        return not following
    word = following[1].lower()
    if word in ("back", "home"):
        return _PUTS_BACK.search(before) is not None
    if word in _BARE_VERBS and _TAKES_BARE_VERB.search(before):
        return True
    is_amount = not following[0][1].isalpha() and not re.fullmatch(r"\d+(?:st|nd|rd|th)", word)
    return word in _AFTER_OBJECT or is_amount


def _rewritten(sentence: str, guesses: Sequence[Guess]) -> str:
    for word, speaker in reversed(guesses):  # From the right, so that the places of the others hold.
        before, after = sentence[: word.start()], sentence[word.end(1) :]
        if speaker and (word[1] in ("He", "She") or (word[1] in ("he", "she") and after.startswith(" and "))):
            sentence = before + speaker + _spelt_out(after)
        elif word[1] in ("His", "Her") and speaker:
            sentence = f"{before}{speaker}'s{after}"
        else:
            neutral = _neutral(word)
            after = _agreeing(_spelt_out(after)) if neutral == "they" else after
            sentence = before + (neutral.capitalize() if word[1].istitle() else neutral) + after
    return sentence


def _neutral(pronoun: re.Match[str]) -> str:
    word = pronoun[1].lower()
    if word in ("he", "she"):
        return "they"
    if word.endswith("self"):
        return "themselves"
    if _is_object(pronoun):
        return "them"
    stands_alone = re.match(r"[.,!?;]|$| (?:is|was|to|and|but|in|at|for)\b", pronoun.string[pronoun.end() :])
    return "theirs" if word == "hers" or stands_alone else "their"


def _spelt_out(after: str) -> str:
    """What follows "he", with "'s" and "'ll" as words."""
    if after.startswith(("'ll", "’ll")):
        return f" will{after[3:]}"
    if not after.startswith(("'s", "’s")):
        return after
    verb = _FILLER.sub("", after[2:40])
    return (" has" if _BEFORE_VERB.match(verb) or _PAST_WITH_OBJECT.match(verb) else " is") + after[2:]


def _agreeing(after: str) -> str:
    """What follows "he", with its verb, and those joined to it, made to agree with "they"."""
    pieces, end, expecting, first = [], 0, True, True
    for token in _TOKEN.finditer(after):
        word = token[1] or token[0]
        if expecting and (word in _ADVERBS or word.endswith("ly")):
            continue
        if expecting and (word in _AUXILIARIES or word in _VERBS or (first and re.fullmatch(r"[a-z]+[^s]s", word))):
            pieces += [after[end : token.start()], _plural_verb(word)]
            end = token.end(1)
        elif not first and (word in ("he", "she", "they", "who", "which") or (expecting and word.istitle())):
            break
        expecting, first = word in ("and", "but", "or", "so", ","), False
    return "".join([*pieces, after[end:]])


def _plural_verb(verb: str) -> str:
    if verb in _AUXILIARIES:
        return _AUXILIARIES[verb]
    if verb.endswith("ies") and len(verb) > 4:
        return verb[:-3] + "y"
    return verb[:-2] if verb.endswith(("sses", "shes", "ches", "xes", "zzes", "oes")) else verb[:-1]
