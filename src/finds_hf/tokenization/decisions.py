"""The decisions that still stand at the end of a meeting."""

import re
from typing import NamedTuple

from .decision_cues import decision_score
from .statements import PROCEDURE, Meeting, Statement, is_firm, is_reply, is_withdrawal, overlap, stems_in
from .wording import any_of

_ENOUGH = 5  # Points.
_EVERYWHERE = 25  # A word used this often is the subject of the whole meeting, not of one decision.
_REPLACING = 2  # Points for being said while an earlier decision is in doubt.
_OPEN_TO_CHANGE = 40  # The latest decisions that a later remark can still reverse. The bound keeps time linear.
_SECOND_LOOK = re.compile(
    any_of(r"""
    sorry, wait, hang on, hold on, (?<!\bwe )(?<!\byou )(?<!\bi )actually,
    (?:go(?:ing)?|com(?:e|ing)|circl\w+) back, revisit\w*, earlier, instead,
    just (?:\w+ed|\w+ing|got|saw|heard|wrote), turns out, bad news, no longer, any ?more, in that case, problem with
    """)
)
_NEGATION = re.compile(r"n't\b|" + any_of("not, but, only"))
_DISMAY = re.compile(
    r"^(?:oh|ah|ugh|hm+|damn|seriously|really|you're (?:joking|kidding))\b(?!\W+(?:good|great|nice|ye))"
)
_CONCESSION = re.compile(
    any_of("you're right, (?:good|fair) point, that's true, did(?:n't| not) (?:know|reali[sz]e|think), in that case")
)


class _Decision(NamedTuple):
    own: Statement
    score: float
    quoted: list[Statement]
    context: frozenset[str]  # Its words, and those of the turns that led up to it.


class _Doubt(NamedTuple):
    decision: _Decision
    until: int  # The last turn in which another decision would replace it.
    grave: bool  # More than a passing `but`.


def find_decisions(meeting: Meeting) -> tuple[list[list[Statement]], list[Statement]]:
    """The quotes of the decisions that stand, and the statements that were overturned."""
    standing: list[_Decision] = []
    overturned: list[Statement] = []
    doubts: list[_Doubt] = []
    for own in meeting.statements:
        doubts = [each for each in doubts if own.turn <= each.until][-_OPEN_TO_CHANGE:]
        earlier = [each for each in standing[-_OPEN_TO_CHANGE:] if each.own.turn < own.turn]
        if earlier and (doubt := _going_back(meeting, own, earlier) or (not doubts and _yielding(own, earlier[-1]))):
            doubts.append(doubt)
        new = _decision_at(meeting, own, _ENOUGH - _REPLACING * any(each.grave for each in doubts))
        if doubts and (new or _gives_up(meeting, own)):
            for each in doubts:
                _remove(standing, each.decision)
                overturned.append(each.decision.own)
        if new:
            _add(meeting, new, standing)
            doubts = []
    return [decision.quoted for decision in standing], overturned


def _decision_at(meeting: Meeting, own: Statement, enough: float) -> _Decision | None:
    if not own.stems or PROCEDURE.search(own.plain):
        return None
    score = decision_score(meeting, own)
    if score < enough or meeting.is_taken_back(own):
        return None
    quoted = _with_its_subject(meeting, own)
    return _Decision(own, score, quoted, stems_in([*quoted, *meeting.before(own, 3)]))


def _with_its_subject(meeting: Meeting, own: Statement) -> list[Statement]:
    """`We'll take it` says little alone, so it comes with the sentences beside it."""
    quoted = [own]
    for each in [*meeting.after(own, 0)[:1], *meeting.before(own, 0)[:1]]:
        adjoins = max(own, each).adjoins
        if (
            len(stems_in(quoted)) < 3
            and adjoins
            and each.stems
            and "?" not in each.plain
            and not PROCEDURE.search(each.plain)
        ):
            quoted.append(each)
    return sorted(quoted)


def _going_back(meeting: Meeting, own: Statement, earlier: list[_Decision]) -> _Doubt | None:
    """The decision that it speaks against, or takes a second look at."""
    withdrawn = is_withdrawal(own)
    grave = withdrawn or bool(_SECOND_LOOK.search(own.plain))
    if not grave and not ((against := _NEGATION.search(own.plain)) and is_firm(own, against.start())):
        return None
    talk = [*meeting.before(own, 2 if withdrawn else 0), own, *meeting.after(own, 0)]

    def likeness(old: _Decision) -> float:
        """Shared words, of which one that the meeting seldom uses is enough."""
        told, quoted = stems_in(each for each in talk if each.turn > old.own.turn), stems_in(old.quoted)
        return sum(min(1, 6 / meeting.mentions[stem]) / (1 if stem in quoted else 2) for stem in told & old.context)

    likest = max(reversed(earlier), key=likeness)
    if likeness(likest) < 1 + meeting.looseness or not (grave or is_reply(own, likest.own)):
        return None
    return _Doubt(likest, own.turn + (6 if grave else 3), grave)


def _yielding(own: Statement, last: _Decision) -> _Doubt | None:
    """`You're right` or `Scratch that` is about the decision just made."""
    yields = own.speaker == last.own.speaker and (_CONCESSION.search(own.plain) or _DISMAY.match(own.plain))
    withdrawn = len(own.stems) < 3 and is_withdrawal(own)
    return _Doubt(last, own.turn + 1, True) if (yields or withdrawn) and own.turn - last.own.turn <= 5 else None


def _gives_up(meeting: Meeting, own: Statement) -> bool:
    """Whether it ends a decision that is in doubt, though nothing may replace it."""
    return is_withdrawal(own) or (own.speaker == meeting.chair and bool(_DISMAY.match(own.plain)))


def _remove(standing: list[_Decision], old: _Decision) -> None:
    standing[-_OPEN_TO_CHANGE:] = [each for each in standing[-_OPEN_TO_CHANGE:] if each is not old]


def _add(meeting: Meeting, new: _Decision, standing: list[_Decision]) -> None:
    """Of two decisions on one subject, the later is listed, unless it only reads back or trails the earlier."""
    stems = frozenset(stem for stem in stems_in(new.quoted) if meeting.mentions[stem] < _EVERYWHERE)
    moving_on = [each.place for each in meeting.before(new.own, 3) if PROCEDURE.search(each.plain)]
    for old in standing[-_OPEN_TO_CHANGE:]:
        apart, alike = new.own.turn - old.own.turn, overlap(stems_in(old.quoted), stems)
        if apart > 4 and alike and meeting.is_recap(new.own):
            return
        thin = min(len(stems_in(old.quoted)), len(stems_in(new.quoted))) < 3
        same_talk = apart <= 3 and thin and not any(place > old.own.place for place in moving_on)
        if alike >= 0.5 or (apart <= 4 and alike) or new.quoted[0] in old.quoted or same_talk:
            if apart <= 4 and new.score < old.score - (1 if alike else 0):
                return
            _remove(standing, old)
    standing.append(new)
