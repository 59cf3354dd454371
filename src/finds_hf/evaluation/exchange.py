"""Make a summary wrong about who did what, by exchanging two participants' names."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, product

_TITLES = {"dr", "miss", "mr", "mrs", "ms", "prof", "the"}


def name_forms(speakers: Sequence[str]) -> dict[str, str]:
    """Each way to name a speaker, with whom it means: the label, and its first name where that is theirs alone."""
    first_names = {speaker: speaker.split()[0] for speaker in speakers}
    bearers = Counter(first_names.values())
    short = {
        first: speaker
        for speaker, first in first_names.items()
        if bearers[first] == 1 and first.istitle() and first.rstrip(".").lower() not in _TITLES
        if not any(map(str.isdigit, speaker))  # "Speaker 1" has no first name.
    }
    return short | {speaker: speaker for speaker in speakers}


def any_name(names: Iterable[str]) -> str:
    """A pattern for any of `names` as whole words, longest first. With no names it matches nothing."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return rf"(?<!\w)(?:{choices})(?!\w|['’]t\b)"  # "Don't" does not name Don.


def participants_named(text: str, speakers: Sequence[str]) -> list[str]:
    """The speaker meant by each mention in `text`, in order."""
    forms = name_forms(speakers)
    return [forms[mention] for mention in re.findall(any_name(forms), text)]


def exchange_participants(summary: str, first: str, second: str, speakers: Sequence[str] = ()) -> str:
    """`summary` with two speakers' names exchanged, except in lists that hold both, where order means nothing.

    Pass all the `speakers`, so that "Ann, Bob and Cy" is seen as one list and "Ann Lee" is not taken for Ann.
    """
    forms = name_forms(list(dict.fromkeys([first, second, *speakers])))
    name = any_name(forms)
    other = {first: second, second: first}
    shortest = {forms[form]: form for form in sorted(forms, key=len, reverse=True)}

    def exchange_mention(mention: re.Match[str]) -> str:
        speaker = forms[mention[0]]
        if speaker not in other:
            return mention[0]
        return other[speaker] if mention[0] == speaker else shortest[other[speaker]]

    def exchange_list(names: re.Match[str]) -> str:
        listed = {forms[mention] for mention in re.findall(name, names[0])}
        return names[0] if listed >= {first, second} else re.sub(name, exchange_mention, names[0])

    return re.sub(rf"{name}(?:(?:, {name})*,? (?:and|or|&) {name})*", exchange_list, summary)


def misattribute(summary: str, speakers: Sequence[str], rng: random.Random) -> str | None:
    """`summary` with a random pair of participants exchanged, or None if no exchange changes it.

    Pairs that it names both of come first: they keep its words the same, so only their roles tell the two apart.
    """
    named = list(dict.fromkeys(participants_named(summary, speakers)))
    unnamed = [speaker for speaker in speakers if speaker not in named]
    for pairs in (list(combinations(named, 2)), list(product(named, unnamed))):
        rng.shuffle(pairs)
        for first, second in pairs:
            if (exchanged := exchange_participants(summary, first, second, speakers)) != summary:
                return exchanged
    return None
