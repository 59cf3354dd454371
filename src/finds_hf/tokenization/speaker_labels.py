"""What a speaker's label says about their name, and the ways in which others may write it."""

import re
import unicodedata
from typing import NamedTuple

from .people_words import FEMALE_TITLES, GIVEN_NAMES, MALE_TITLES, ROLES, TITLES, WORD_SURNAMES, gender_of
from .word_lists import STOP_WORDS

_PLAIN = re.compile(r"(?:(?:Mr|Mrs|Ms|Miss|Dr|Prof)\.? |[A-Z][a-z]+ )?[A-Z][a-z]+|[A-Z]")
_ASIDE = re.compile(r"(?<=\S)\s*[(\[|].*| [-–—] .*|, (?:Ph\.?D|M\.?D|Jr|Sr|Esq)\b.*|(?<=\w)@.*")
_NAME_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_HANDLE = re.compile(r"@?[\w.#-]*[\d_.][\w.#-]*|[A-Z]?[a-z]+[A-Z][a-z]+")
_PHONE = re.compile(r"\+?[\d ().‐‑-]{7,}")
_ORDINARY_TEXT = re.compile(r"[A-Za-z]+|\d{1,6}|\W+")  # As "A", "user", "2", "." and an emoji are.
_SURNAME_PARTICLES = frozenset(("al", "bin", "da", "de", "del", "der", "di", "la", "le", "van", "von"))


class Name(NamedTuple):
    """The parts of a person's name, as written. Any may be empty."""

    first: str = ""
    surname: str = ""
    title: str = ""

    @property
    def gender(self) -> str | None:
        return gender_of(self.title) or gender_of(unaccented(self.first))


def is_plain(label: str) -> bool:
    """Whether BART copies the label well: a capitalised word or two in Latin letters."""
    return _PLAIN.fullmatch(label) is not None


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def name_in(label: str) -> Name:
    """Delphine and Okoro for `Okoro, Delphine (Guest)`; nothing for a number, a role or `SPEAKER_00`."""
    bare = _ASIDE.sub("", label)
    if _HANDLE.fullmatch(bare):
        parts = [part.capitalize() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", unaccented(bare))]
        if not parts or parts[0].lower() not in GIVEN_NAMES:
            return Name()
        return Name(parts[0], parts[1] if len(parts) == 2 and len(parts[1]) > 2 else "")
    family, comma, given = bare.partition(",")
    parts = _NAME_WORD.findall(f"{given} {family}" if comma else bare)
    title = ""
    for place in range(min(2, len(parts) - 1)):  # The second place is for `Right Hon. Ann Lee`.
        if parts[place].lower() in TITLES and len(parts[place + 1]) > 1:
            title, parts = parts[place], parts[place + 1 :]
            break
    if any(char.isdigit() for char in bare) or not ROLES.isdisjoint(part.lower() for part in parts):
        known = parts and parts[0].lower() in GIVEN_NAMES  # `Maya 2` and `Maya Support` are Maya.
        return Name(parts[0].capitalize()) if known else Name()
    return _name_of([part for part in parts if len(part) > 1 or not part.isascii()], title)


def _name_of(parts: list[str], title: str) -> Name:
    if len(parts) > 2 and parts[-1].isupper() and not parts[0].isupper():  # Letters after a name, as in `Ann Lee MP`.
        parts = parts[:-1]
    parts = [p if p in _SURNAME_PARTICLES or not (p.islower() or p.isupper()) else p.title() for p in parts]
    if not parts or len(parts) > 5 or (parts[0].lower() in STOP_WORDS and parts[0].lower() not in GIVEN_NAMES):
        return Name()
    if len(parts) == 1:
        only_surname = title and parts[0].lower() not in GIVEN_NAMES
        return Name("", parts[0], title) if only_surname else Name(parts[0], "", title)
    start = next((place for place in range(1, len(parts)) if parts[place].lower() in _SURNAME_PARTICLES), -1)
    return Name(parts[0], " ".join(parts[start:]), title)


def full_forms(label: str, name: Name) -> set[str]:
    """In lower case, the ways of writing this speaker that can mean nothing else."""
    first, surname = name.first.lower(), name.surname.lower()
    forms = {f"@{label.lower().lstrip('@')}"}
    if not _ORDINARY_TEXT.fullmatch(label):
        forms.add(label.lower())
    if _PHONE.fullmatch(label):
        digits = re.sub(r"\D", "", label)
        forms |= {f"@{digits}", f"@+{digits}"}
    if first and surname:
        forms |= {f"{first} {surname}", f"{surname}, {first}", f"@{first[0]}{surname}", f"@{first}{surname[0]}"}
        forms |= {f"@{first}{joint}{surname}" for joint in ("", ".", "_", "-")}
    if called := surname or (name.title and first):
        titles = TITLES - {"he": FEMALE_TITLES, "she": MALE_TITLES}.get(name.gender or "", frozenset())
        whole = {called, f"{first} {surname}"} if first and surname else {called}
        forms |= {f"{title}{dot} {rest}" for title in titles for dot in ("", ".") for rest in whole}
    forms |= {f"@{part}" for part in (first, surname) if part}
    return forms | set(map(unaccented, forms))


def short_forms(label: str, name: Name) -> set[str]:
    """In lower case, the single names by which this speaker may be meant, or someone or something else."""
    forms = {name.first.lower(), name.surname.lower()} - WORD_SURNAMES - {""}
    if label.isalpha() and not (label.islower() or label.isupper() or is_plain(label)):
        forms.add(label.lower())  # As `xXslayerXx`, which holds no name.
    return forms | set(map(unaccented, forms))
