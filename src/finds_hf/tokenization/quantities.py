"""The numbers and times of day that a text states, however it writes them."""

import re
from collections.abc import Iterator
from decimal import Decimal

from .people_words import MONTHS
from .word_lists import words

_SMALL = words("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen
    """)
_TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
_ORDINALS = words("""
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
    sixteenth seventeenth eighteenth nineteenth twentieth
    """)
_CARDINALS = {word: value for value, word in enumerate(_SMALL)} | dict(zip(_TENS, range(20, 100, 10), strict=True))
_VALUES = _CARDINALS | {word: value for value, word in enumerate(_ORDINALS, 1)} | {"thirtieth": 30}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_MULTIPLES = _SCALES | {"k": 10**3, "grand": 10**3, "m": 10**6, "mln": 10**6, "bn": 10**9}
_IMPLIED = {
    **dict.fromkeys(words("both couple pair twice double twins fortnight"), (2,)),
    **dict.fromkeys(words("noon midday midnight"), (12,)),
    **{"half": (30, 50), "quarter": (15, 25, 45), "hour": (1, 60), "decade": (10,), "a": (1,), "an": (1,)},
}

_DIGITS = r"\d{1,3}(?:,\d{3}){1,5}(?!\d)(?:\.\d{1,9})?|\d{1,18}(?:[.,]\d{1,2}(?!\d))?"
_TOKEN = re.compile(rf"{_DIGITS}|[a-z]+|[^\s-]")
_CLOCK = re.compile(r"(?<![\d.:])([012]?\d)(?:[:.h;,'] ?| )?([0-5]\d)(?!\d)")
_HOUR = re.compile(r"(?<![\d.:])(1[3-9]|2[0-4])(?!\d)")
_STATED = re.compile(
    rf"(?P<hour>\b[012]?\d)[:.](?P<minute>[0-5]\d)(?!\d)|(?:{_DIGITS})(?: (?:{'|'.join(_SCALES)})\b)?"
    rf"|(?<!the )\b(?:{'|'.join(word for word in _CARDINALS if word != 'one')})\b"
    rf"(?:[ -](?:{'|'.join([*_SMALL[1:10], *_SCALES])})\b)*(?! of them)",
    re.IGNORECASE,
)


def stated_numbers(summary: str) -> Iterator[re.Match[str]]:
    """Its numbers and times. "One", "first" and "the two of them" are not among them: they seldom count anything."""
    return _STATED.finditer(summary)


class Quantities:
    """What `text` states. It is generous, since "2", "two", "both" and "14:00" are all ground for a 2."""

    def __init__(self, text: str) -> None:
        text = text.lower()
        self._values = {*_values_in(text), *(Decimal(run) for run in re.findall(r"\d{1,18}", text))}
        self._values |= {Decimal(int(hour) - 12) for hour in _HOUR.findall(text)}
        self._values |= {Decimal(number) for number, month in enumerate(MONTHS, 1) if month in text}
        self._values |= {Decimal(re.sub(r"\D", "", run)) for run in re.findall(r"\b\d{1,3}(?:[ .]\d{3}){1,5}\b", text)}
        self._times = {(int(hour) % 12, int(minute)) for hour, minute in _CLOCK.findall(text)} | set(
            _spoken_times(text)
        )
        self._values |= {Decimal(hour or 12) for hour, _ in self._times}

    def include(self, match: re.Match[str]) -> bool:
        """Whether the text states this one of a summary's `stated_numbers`."""
        if match["hour"]:
            hour, minute = int(match["hour"]), int(match["minute"])
            on_the_hour = not minute and not self._values.isdisjoint((hour, hour % 12))
            if on_the_hour or (hour % 12, minute) in self._times:
                return True
            if ":" in match[0]:  # With a point it may be a date or a price.
                return False
            if 0 < minute <= len(MONTHS) and self._values.issuperset((hour, minute)):
                return True
        return max(_values_in(match[0].lower()), default=Decimal(0)) in self._values


def _values_in(text: str) -> Iterator[Decimal]:
    """Every number, and every stage of one that takes several words: 2, 200, 200 and 5, 205."""
    whole = group = Decimal(0)
    for token in _TOKEN.findall(text):
        if token[0].isdecimal():
            whole, group = Decimal(0), Decimal(re.sub(r",(?=\d{3})", "", token).replace(",", "."))
        elif token in _VALUES:
            yield Decimal(_VALUES[token])
            continues = group % (10 if _VALUES[token] < 10 else 100) == 0
            whole, group = (whole, group + _VALUES[token]) if continues else (Decimal(0), Decimal(_VALUES[token]))
        elif token in _SCALES or (token in _MULTIPLES and group):
            group = min(group or Decimal(1), Decimal(10**15)) * _MULTIPLES[token]
            whole, group = (whole + group, Decimal(0)) if _MULTIPLES[token] >= 1000 else (whole, group)
        else:
            if token != "and":
                whole = group = Decimal(0)
            if token in _IMPLIED:
                yield from map(Decimal, _IMPLIED[token])
            continue
        yield whole + group


def _spoken_times(text: str) -> Iterator[tuple[int, int]]:
    """Hours and minutes of "half past five", "ten to 6" and "seven thirty"."""
    numbers = _CARDINALS | {"half": 30, "quarter": 15} | {str(number): number for number in range(60)}
    tokens = re.findall(r"\w+", re.sub(r"\bmin\w* ", "", text))
    for first, second, third in zip(tokens, tokens[1:], [*tokens[2:], ""], strict=False):
        if first not in numbers:
            continue
        if second in ("past", "after", "to") and third in numbers:
            minutes = 60 * numbers[third] + (-1 if second == "to" else 1) * numbers[first]
            yield minutes // 60 % 12, minutes % 60
        elif first == "half" and second in numbers:
            yield numbers[second] % 12, 30
        elif second in _CARDINALS:
            yield numbers[first] % 12, numbers[second] + (5 if third == "five" else 0)
