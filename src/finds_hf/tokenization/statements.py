"""A meeting as sentences, and how the others answered each: what decisions and action items are found in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .fillers import without_fillers
from .turns import Turn, speakers_of
from .word_lists import STOP_WORDS, words
from .wording import any_of, name_words, parts_of, stems_of, words_of

_QUOTE_CHARACTERS = 320
_SPELLINGS = {
    r"’": "'",
    r"\bgonna\b": "going to",
    r"\blet(?:s| us)\b": "let's",
    r"\b(i|we|you) (?:will|shall)\b(?! not)": r"\1'll",
    r"\bi(?: a)?m\b": "i'm",
    r"\bi would\b": "i'd",
    r"\b(we|you) are\b": r"\1're",
    r"\b(that|it) is\b(?= (?!then)\w)": r"\1's",
    r"\b(ca|do|wo)nt\b": r"\1n't",
    r"\bcannot\b": "can't",
    r"\bok\b|'kay\b": "okay",
    r"\ball right\b": "alright",
}
_RESPELLINGS = [(re.compile(old), new) for old, new in _SPELLINGS.items()]
# Words that any two decisions or tasks might share.
_EMPTY = frozenset(
    words("""
    agree agreed decide decided decision settled carried final plan deal sounds works happy fair idea take need needs
    give put use keep next first last today time earlier meeting everybody people point look bit mean sort stuff
    scratch forget change changed wait hang call favour favor objections motion cool lovely perfect brilliant wonderful
    nice excellent requirement requirements true exactly absolutely definitely honestly basically obviously guess cause
    problem worries sense
    """)
)
_TITLES = {*"bcdefgh", "mr", "mrs", "ms", "dr", "chair", "minister", "user", "project", "team", "speaker"}
_CHAIR = re.compile(any_of(r"chair\w*, host, moderator, facilitator, project (?:manager|lead)"), re.IGNORECASE)

OPENING = r"^(?:(?:and|so|okay|right|alright|well|oh|ah|hm+|yeah|yes|yep|good|great|fine|but|now|cool|sorry)\W+)*"
_SUPPOSING = re.compile(
    any_of(r"""
    if, unless, whether, when, suppose, supposing, imagine, say (?:we|i), let's say, hypothetically, in theory, wish,
    some ?day, one day, at some point, eventually, either, for (?:example|instance), in case, otherwise, normally,
    usually, last (?:time|week|month|quarter|year|meeting),
    (?:hope|doubt|not sure|don't (?:know(?! yet)|think)|not saying|said|says|thought|told|can't promise)(?!.*,)
    """)
)
UNSURE = re.compile(any_of("maybe, perhaps, might, possibly, or something, dunno, don't know, not sure"))
_JOKE = re.compile(any_of("kidding, joking, joke, haha\\w*, lol, lottery, in your dreams, yeah right") + "|[😂🤣😜]")
_RECAP = re.compile(
    any_of("recap, summari[sz]e, in summary, sum(?:ming)? up, to confirm, read back, actions are, to go over")
)
# Running the meeting, and putting a matter off.
PROCEDURE = re.compile(
    any_of(r"""
    mov(?:e|ing) on, next (?:item|slide|topic|thing|up|is), item \w+, agenda, get (?:started|going), wrap, kick off,
    (?:let's|we'll|shall we) (?:start|begin|see|say|hear|talk|discuss|go (?:through|over|a?round|back to|on|to)),
    (?:stop|leave it|close) (?:there|here), (?:a|the|lunch) (?:quick |short )?break, have (?:some |the )?lunch,
    (?:park|table) (?:it|that), leave (?:it|that) (?:for|until|till), offline, come (?:back )?to, presentations?,
    (?:decide|discuss|talk about|revisit|pick|chat) .{0,30}(?:later|next \w+|the end), out of time,
    minutes (?:left|of), slides?,
    keep (?:it|this) (?:short|quick|brief), keep (?:going|moving|an eye|(?:that )?in mind), (?:my|the|your) screen,
    (?:nothing|not|n't)(?: \w+){0,2} (?:decided?|settled|agreed|final|approved), no decision,
    we're (?:done|finished|all here), (?:our|this) (?:\w+ ){0,2}meeting,
    (?:to|should|can) (?:decide|settle|discuss|evaluate|think about|talk about|look at)
    """)
)
AGREEMENT = re.compile(
    r"(?<!n't )(?<!not )"
    + any_of(r"""
    agreed?(?! that| it), second(?:ed| that), (?:sounds|seems|that's) (?:good|great|fine|sensible|fair|like a plan),
    works for (?:me|us), that works, fine (?:by|with) me, no objections?, (?:happy|fine|good|okay|problem) with that,
    live with that, makes sense, all for it, up for (?:it|that), on board, in favou?r, i (?:like|love) (?:that|it),
    (?:good|great) (?:idea|call|compromise|plan), i'm (?:fine|in)(?=\W*$), deal(?=\W*$), ayes?, go for it,
    i think (?:so|also), same here, get behind
    """)
    + r"(?!.*(?:\bbut\b|\?))|👍"
)
YES = re.compile(
    r"^(?:(?:oh|ah|well|so)\W+|\w+, ){0,3}(?:👍|"
    + any_of("""
    yes, yeah, yep, yup, sure, okay, alright, fine, will do, can do, on it, of course, no problem, no worries, good,
    absolutely, certainly, definitely, done, got it, happy to, (?:i|it) can(?!'t), i'll, you'll have, consider it done,
    doable, noted, leave it, great, perfect, thanks?, please
    """)
    + r")(?!.*\b(?:but|can't|won't)\b)"
)
_REFUSAL = re.compile(
    OPENING
    + r"(?:👎|"
    + any_of(r"""
    nope, nah, no(?=\W*$|[,.!]), no that(?!'s (?:right|fine|fair)),
    no (?:i|we|it|the[ny]?|you|not?|because|way|need|sorry|thanks|let|don't),
    please (?:don't|no), absolutely not, not (?:really|yet|now|this|me|a chance|sure|possible|by|before|until),
    (?:i|we|you) (?:really )?(?:can't|won't|couldn't)(?! wait| argue), i'd rather(?: not)?,
    i'm (?:not|away|off|out|against), i (?:disagree|object|don't (?:think|like|agree|want|have)),
    (?:that|it) (?:won't|wouldn't|doesn't|can't), (?:that|it)'s (?:not|too), too (?:\w+), hang on, hold on, wait,
    don't(?! worry| forget| know)
    """)
    + ")"
)
_WITHDRAWAL = re.compile(
    any_of(r"""
    (?:scratch|scrap|strike|forget|ignore|cancel|undo|disregard) (?:that|it|what|about|my|me|the), never ?mind, no need,
    don't bother, take (?:that|it) back, changed? (?:of plans?|my mind|our minds?|that), second thoughts?, after all,
    go(?:ing)? back on, revers\w+, over(?:turn|rul)\w*, rescind\w*, withdraw\w*, rethink, reconsider, reopen\w*,
    (?:is|are|that's|it's) (?:off|out|dead|cancell?ed|scrapped)(?=\W*$|,| then| and), hold off, bad idea,
    (?:i know|earlier) we (?:said|agreed|decided), we (?:said|agreed|decided) .{0,60}(?:earlier|but),
    (?:that|this) (?:changes|kills), (?:don't|won't) need to, (?:not going to|won't|doesn't|can't) (?:work|happen|fly),
    f[ae]ll(?:s|en)? through, pulled out, (?:not|n't) (?:available|possible|happening), off the table,
    (?:switch|change|put it) back to, so much for, the end of that, rules (?:it|that) out, not doing (?:it|that),
    ^not the
    """)
)


class Statement(NamedTuple):
    """`text` is as the transcript has it, and `plain` is for matching: lower case, without fillers."""

    place: int
    turn: int
    speaker: str
    text: str
    plain: str
    stems: frozenset[str]
    adjoins: bool  # Only a space parts it from the statement before, so the two make one verbatim quote.


class Meeting:
    def __init__(self, turns: Sequence[Turn], first_turn: int = 0) -> None:
        speakers = speakers_of(turns)
        self.statements = list(_statements_of(turns, first_turn, name_words(speakers) | _EMPTY))
        self.names = {word: speaker for speaker in speakers for word in name_words([speaker]) - STOP_WORDS - _TITLES}
        self.mentions = Counter(stem for each in self.statements for stem in each.stems)
        steering = [each for each in self.statements if PROCEDURE.search(each.plain) or self.named_in(each)]
        leading = Counter(each.speaker for each in [*self.statements[:1], *steering, *self.statements[-1:]])
        self.chair = max(leading, key=lambda name: (bool(_CHAIR.search(name)), leading[name]), default="")
        self.looseness = _looseness(self.statements)

    def score(self, cues: Mapping[str, bool], points: Mapping[str, tuple[float, float]]) -> float:
        """`points` has two values for a cue: in a tidy meeting, and in a loose one."""
        met = (points[cue] for cue in cues if cues[cue])
        return sum(tidy + (loose - tidy) * self.looseness for tidy, loose in met)

    def named_in(self, own: Statement) -> list[str]:
        """The other speakers whom it names."""
        named = (self.names[word] for word in words_of(own.plain) if word in self.names and not word.isdigit())
        return [speaker for speaker in named if speaker != own.speaker]

    def before(self, own: Statement, turns: int) -> list[Statement]:
        """Within so many turns, nearest first. The bound on statements keeps time linear in a huge turn."""
        near = self.statements[max(own.place - 4 * turns - 4, 0) : own.place]
        return [each for each in reversed(near) if own.turn - each.turn <= turns]

    def after(self, own: Statement, turns: int) -> list[Statement]:
        near = self.statements[own.place + 1 : own.place + 4 * turns + 5]
        return [each for each in near if each.turn - own.turn <= turns]

    def answers(self, own: Statement, turns: int = 2) -> list[Statement]:
        """What others said next. Where the transcript names nobody, any later turn may be someone else's."""
        return [each for each in self.after(own, turns) if is_reply(each, own)]

    def follows(self, own: Statement, cue: re.Pattern[str], turns: int) -> bool:
        """Whether its speaker has used the cue, here or within so many turns."""
        return any(each.speaker == own.speaker and cue.search(each.plain) for each in (own, *self.before(own, turns)))

    def is_recap(self, own: Statement) -> bool:
        return self.follows(own, _RECAP, 2)

    def is_taken_back(self, own: Statement) -> bool:
        """Whether it was at once refused, withdrawn, or shown to be a joke."""
        said = self.answers(own, 1)
        asked_more = any("?" in each.plain for each in self.after(own, 0))  # Then a `no` answers that.
        if said and not asked_more and _REFUSAL.match(said[0].plain) and not AGREEMENT.search(said[0].plain):
            return True
        return any(
            re.search(r"(?<!you're )\b(?:kidding|joking)\b", each.plain)
            or (len(each.stems) < 2 and is_withdrawal(each))
            for each in self.after(own, 2)
        )


def _statements_of(turns: Sequence[Turn], first_turn: int, ignored: set[str]) -> Iterator[Statement]:
    place = 0
    for number, turn in enumerate(turns, first_turn):
        end = 0
        for text in parts_of(turn.text, _QUOTE_CHARACTERS):
            plain = without_fillers(text).lower()
            for old, new in _RESPELLINGS:
                plain = old.sub(new, plain)
            if plain:
                adjoins = turn.text.startswith(f" {text}", end)
                yield Statement(place, number, turn.speaker, text, plain, frozenset(stems_of(plain, ignored)), adjoins)
                place, end = place + 1, turn.text.find(text, end) + len(text)


def _looseness(statements: Sequence[Statement]) -> float:
    """From 0 to 1, which is a long meeting of back-channels and rambling sentences, as in a verbatim transcript."""
    loose = sum(not each.stems or len(each.plain) > 100 for each in statements) / max(len(statements), 1)
    return min(max((len(statements) - 100) / 250, 0), 1) * min(max((loose - 0.3) / 0.1, 0), 1)


def is_reply(one: Statement, other: Statement) -> bool:
    return one.turn != other.turn and (one.speaker != other.speaker or not one.speaker)


def is_firm(own: Statement, cue: int) -> bool:
    """Whether nothing in the clause before position `cue` makes it a supposition or a report, and it is no joke."""
    clause = max(own.plain.rfind(joint, 0, cue + 1) for joint in (" so ", " but ", " anyway", "; "))
    return not _SUPPOSING.search(own.plain, max(clause, 0), cue) and not _JOKE.search(own.plain)


def is_withdrawal(own: Statement) -> bool:
    cue = _WITHDRAWAL.search(own.plain)
    return cue is not None and not re.search(r"\b(?:if|unless|not|never|no need to)\b[^,]*$", own.plain[: cue.start()])


def stems_in(statements: Iterable[Statement]) -> frozenset[str]:
    return frozenset(stem for each in statements for stem in each.stems)


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of the smaller set that the other has too. A single shared word counts only between small sets."""
    return len(one & other) / max(min(len(one), len(other)), 2)


def as_quote(statements: Sequence[Statement]) -> dict[str, Any]:
    """Adjacent statements of one turn."""
    text = " ".join(statement.text for statement in statements)
    return {"speaker": statements[0].speaker, "turn": statements[0].turn, "text": text}
