"""Speech without its hesitations, stutters and transcribers' marks."""

import re

from .wording import any_of

_MARKS = re.compile(
    r"\{(?:(?:non)?vocalsound|pause|gap|comment)\}|(?<!\S)@(?!\S)"
    r"|[\[(](?:inaudible|crosstalk|laugh\w*|cough\w*|music|applause|silence|pause|blank_audio)[ \d:]{0,12}[\])]",
    re.IGNORECASE,
)
_SPACED_OUT = re.compile(r" (?=[,.?!;](?: |$)|'(?:s|m|d|re|ve|ll)\b|n't\b)")
_SPACED_HYPHEN = re.compile(r"(?<=[A-Za-z]) - (?=[A-Za-z])")
_SPELT = re.compile(r"\b(?:[A-Z]_)+")  # T_V_
_AGREEING = re.compile(r"\b(?:mm+ ?-? ?hmm+|mhm+|uh ?- ?huh)\b", re.IGNORECASE)
_DISAGREEING = re.compile(r"\b(?:uh-uh|mm-mm|nuh-uh)\b", re.IGNORECASE)
# Never in capitals (the ER), and `mm` never after a number.
_HESITATION = re.compile(r"(?:, )?(?<![\w'@/.-])(?:[Uu]+[hm]+|[Ee]r+m*|[Ee]h|[Hh]m+|(?<!\d )[Mm]m+)(?![\w'@/-]|\.\w),?")
_PADDING = re.compile(rf"(?:^|,|(?<=[.?!])) ?{any_of('you know, I mean, like, basically')},", re.IGNORECASE)
# `th the`, and lone consonants that are no chat shorthand.
_FALSE_START = re.compile(r"(?<![\w'-])(?:([b-df-hj-np-tv-z]{1,2})-? (?=\1[a-z])|(?<!\d )(?:th|wh|[fhjlpstw]) )")
_NUMBER = any_of("one, two, three, four, five, six, seven, eight, nine, ten, zero, oh, twenty, thirty, forty, fifty")
_REPEAT = re.compile(rf"(?<![\w'])(?!{_NUMBER})((?:[a-z']{{1,12}} ){{0,2}}[a-z']{{1,12}})(?:,? \1(?![\w']))+", re.I)
_STRAY_STOPS = re.compile(r"^[ ,.?!]+|, ?(?=[,.?!])|(?<=[.?!]) ?,(?= [A-Z]|$)|(?<=[.?!]) [,.?!]+(?= |$)")


def without_fillers(text: str) -> str:
    """`Um , I I think {vocalsound} it 's th the T_V_ .` becomes `I think it's the TV.`"""
    spaced_out = " ," in text or " ." in text or " ?" in text
    text = _tidy(_MARKS.sub(" ", text.replace("{disfmarker}", ",")))
    text = _SPELT.sub(lambda match: match[0].replace("_", ""), text)
    text = _DISAGREEING.sub("no", _AGREEING.sub("yeah", text))
    text = _tidy(_PADDING.sub(" ", _HESITATION.sub(" ", text)))
    if spaced_out:  # A speech corpus, where a lone letter is a broken word. Typed, it would be a size or an option.
        text = _FALSE_START.sub("", _SPACED_HYPHEN.sub("-", text))
    return _STRAY_STOPS.sub("", _REPEAT.sub(r"\1", text)).strip()


def _tidy(text: str) -> str:
    return _SPACED_OUT.sub("", " ".join(text.split()))
