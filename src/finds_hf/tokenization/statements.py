"""A meeting as sentences, and how the others answered each: what decisions and action items are found in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .fillers import without_fillers
from .turns import Turn, speakers_of
from .word_lists import words
from .wording import any_of, name_words, parts_of, stems_of

_QUOTE_CHARACTERS = 320
_SPELLINGS = {
    r"’": "'",
    r"\bgonna\b": "going to",
    r"\blet(?:s| us)\b": "let's",
    r"\b(i|we|you) (?:will|shall)\b(?! not)": r"\1'll",
    r"\bi(?: a)?m\b": "i'm",
    r"\b(we|you) are\b": r"\1're",
    r"\b(that|it) is\b(?= (?!then)\w)": r"\1's",
    r"\b(ca|do|wo)nt\b": r"\1n't",
    r"\bcannot\b": "can't",
    r"\bok\b": "okay",
    r"\ball right\b": "alright",
}
_RESPELLINGS = [(re.compile(old), new) for old, new in _SPELLINGS.items()]
# Words that any two decisions or tasks might share.
_EMPTY = frozenset(
    words("""
    agree agreed decide decided decision settled carried final plan deal sounds works happy fair idea take need needs
    give put use keep next first last today time earlier meeting everybody people point look bit mean sort stuff
    scratch forget change changed wait hang call favour favor objections motion
    """)
)

OPENING = r"^(?:(?:and|so|okay|right|alright|well|oh|ah|hm+|yeah|yes|yep|good|great|fine|but|now|cool|sorry)\W+)*"
HEDGE = re.compile(
    any_of("""
    if, unless, whether, maybe, perhaps, might, would, 'd, suppose, supposing, imagine, say we, say i, let's say,
    hypothetically, in theory, someday, some day, one day, at some point, eventually, wish, hope, hopefully, doubt,
    not sure, don't know, don't think, not saying, said, says, thought, told, before, until, once, when, either,
    for example, for instance, in case, otherwise, last (?:time|week|year|month|meeting), can't promise
    """)
)
JOKE = re.compile(any_of("kidding, joking, joke, haha\\w*, lol, lottery, in your dreams, yeah right") + "|[😂🤣😜]")
RECAP = re.compile(any_of("recap, to summari[sz]e, in summary, sum up, summing up, to confirm, read back, actions are"))
REFUSAL = re.compile(
    OPENING
    + r"(?:👎|(?:no|nope|nah)\b(?! (?:problem|worries|objection|probs|complaints|bother))|"
    + any_of(r"""
    please (?:don't|no), absolutely not, not (?:really|yet|now|this|me|a chance|sure|possible|by|before|until),
    (?:i|we|you) (?:really )?(?:can't|won't|couldn't)(?! wait), i'd rather(?: not)?, i'm (?:not|away|off|out|against),
    i (?:disagree|object|don't (?:think|like|agree|want|have)), (?:that|it) (?:won't|wouldn't|doesn't|can't),
    (?:that|it)'s (?:not|too), too (?:\w+), hang on, hold on, wait, don't(?! worry| forget)
    """)
    + ")"
)
WITHDRAWAL = re.compile(
    any_of(r"""
    (?:scratch|scrap|strike|forget|ignore|cancel|undo|disregard) (?:that|it|what|about|my|the), never ?mind, no need,
    don't bother, take (?:that|it) back, changed? (?:of plans?|my mind|our minds?|that), second thoughts?, after all,
    go(?:ing)? back on, revers\w+, overturn\w*, rescind\w*, withdraw\w*, revisit\w*, rethink, reconsider, reopen\w*,
    no longer, not any ?more, (?:is|are|that's|it's) (?:off|out|dead|cancell?ed|scrapped)(?=\W*$|,| then| and),
    hold off, instead, (?:i know|earlier) we (?:said|agreed|decided), we (?:said|agreed|decided) .{0,60}(?:earlier|but),
    (?:that|this) changes, don't need to, won't need, (?:not going to|won't|doesn't|can't) (?:work|happen|fly),
    f[ae]ll(?:s|en)? through, pulled out, (?:not|n't) (?:available|possible|happening), off the table,
    (?:switch|change|go|put it) back to
    """)
)


@dataclass(frozen=True, slots=True)
class Statement:
    """`text` is as the transcript has it, and `plain` is for matching: lower case, without fillers."""

    turn: int
    speaker: str
    text: str
    plain: str
    stems: frozenset[str]


def statements_of(turns: Sequence[Turn], first_turn: int = 0) -> list[Statement]:
    ignored, statements = name_words(speakers_of(turns)) | _EMPTY, []
    for number, turn in enumerate(turns, first_turn):
        for text in parts_of(turn.text, _QUOTE_CHARACTERS):
            plain = without_fillers(text).lower()
            for old, new in _RESPELLINGS:
                plain = old.sub(new, plain)
            if plain:
                statements.append(Statement(number, turn.speaker, text, plain, frozenset(stems_of(plain, ignored))))
    return statements


def is_firm(statement: Statement, cue: re.Match[str]) -> bool:
    """Whether nothing earlier in the cue's clause makes it a supposition or a report, and it is no joke."""
    clause = max(statement.plain.rfind(joint, 0, cue.start() + 1) for joint in (" so ", " but ", " anyway", "; "))
    return not HEDGE.search(statement.plain, max(clause, 0), cue.start()) and not JOKE.search(statement.plain)


def nearby(statements: Sequence[Statement], place: int, turns: int) -> Iterator[int]:
    """The places of what follows within so many turns, or with `turns` below 0 of what came before. Nearest first."""
    step = 1 if turns > 0 else -1
    for other in range(place + step, place + step * (4 * abs(turns) + 4), step):
        if not 0 <= other < len(statements) or abs(statements[other].turn - statements[place].turn) > abs(turns):
            return
        yield other


def answers(statements: Sequence[Statement], place: int, turns: int = 2) -> list[Statement]:
    """What others said next. Where the transcript names nobody, any later turn may be someone else's."""
    own, after = statements[place], (statements[other] for other in nearby(statements, place, turns))
    return [each for each in after if each.turn > own.turn and (each.speaker != own.speaker or not own.speaker)]


def is_taken_back(statements: Sequence[Statement], place: int) -> bool:
    """Whether it was at once refused, withdrawn, or shown to be a joke."""
    own, said = statements[place], answers(statements, place, 1)
    after = [statements[other] for other in nearby(statements, place, 2)]
    asked_more = any("?" in each.plain for each in after if each.turn == own.turn)  # Then a `no` answers that.
    if said and not asked_more and REFUSAL.match(said[0].plain):
        return True
    return any(
        re.search(r"\b(?:kidding|joking)\b", each.plain) or (len(each.stems) < 2 and WITHDRAWAL.search(each.plain))
        for each in after
    )


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of the smaller set that the other has too. A single shared word counts only between small sets."""
    return len(one & other) / max(min(len(one), len(other)), 2)


def as_quote(statements: Sequence[Statement], first: int, last: int) -> dict[str, Any]:
    """Statements of one turn, both ends included."""
    text = " ".join(statement.text for statement in statements[first : last + 1])
    return {"speaker": statements[first].speaker, "turn": statements[first].turn, "text": text}
