"""The decisions that still stand at the end of a meeting, found by how people announce and accept them."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from .statements import (
    HEDGE,
    JOKE,
    OPENING,
    RECAP,
    REFUSAL,
    WITHDRAWAL,
    Statement,
    answers,
    as_quote,
    is_firm,
    is_taken_back,
    nearby,
    overlap,
)
from .wording import any_of

_OPEN_TO_CHANGE = 40  # The latest decisions that a later remark can still reverse. The bound keeps time linear.
_CHOOSING = any_of(r"""
    go(?:ing)? (?:with|for|ahead), stick(?:ing)? (?:with|to), stay(?:ing)?, keep(?:ing)?, us(?:e|ing), drop(?:ping)?,
    cut(?:ting)?, scrap(?:ping)?, skip(?:ping)?, cancel(?:l?ing)?, postpon(?:e|ing), delay(?:ing)?, push(?:ing)?,
    mov(?:e|ing)(?! on), switch(?:ing)?, hir(?:e|ing), buy(?:ing)?, renew(?:ing)?, launch(?:ing)?, ship(?:ping)?,
    releas(?:e|ing), rais(?:e|ing), lower(?:ing)?, offer(?:ing)?, accept(?:ing)?, adopt(?:ing)?, approv(?:e|ing),
    extend(?:ing)?, cap(?:ping)?, charg(?:e|ing), pay(?:ing)?, sign(?:ing)?, pick(?:ing)?, choos(?:e|ing), lock,
    replac(?:e|ing), remov(?:e|ing), clos(?:e|ing), freez(?:e|ing), split(?:ting)?, sell(?:ing)?, stop(?:ping)?,
    leave out, settle (?:on|for), commit to, make it, set, hold, run, order, book, spend, limit, reduce, increase
    """)
_WE = (
    r"(?:(?<!do )(?<!did )(?<!can )(?<!are )(?<!how )(?<!what )\bwe(?:'ll|'re going to|'re| won't)?|\blet's) "
    r"(?:(?:just|all|also|now|definitely|not|then|still|only|simply|officially|actually) )*"
)
_NO_CHOICE = (
    r"\w+n't, can, could, should, would, need, have, had, get, know, see, look, be, lose, are, were, done, good"
)
# Words that name a decision as one.
_ANNOUNCED = re.compile(
    any_of(r"""
    (?:we(?:'ve| have|'re)?|i've) (?:all |just |now )?decided(?! (?:on )?(?:what|how|whether|which|yet)),
    we(?:'ve| have|'re)? (?:all )?(?:agreed|settled on|chosen),
    (?:the|our|my|final) decision(?: here)?(?: is|'s|:)(?! not),
    (?:that|it|this)(?:'s| is) (?:\w+ )?(?:decided|settled|agreed|final|carried|approved|unanimous|official|locked),
    (?:executive|final) (?:decision|call|answer), i'm (?:calling it|making the call), lock (?:it|that) in,
    (?:that|it)'s (?:a|the|our|my) (?:decision|plan|deal|call)(?=\W*$|,| then), that settles it,
    (?:motion|that|it) (?:is )?(?:carrie[sd]|passe[sd])(?=\W*$|,| unanim| \w+ to), (?:is|are) (?:now )?approved,
    the (?:new )?plan is(?! to see), (?:we'll|we're|let's|we) go(?:ing)?(?: to go)? (?:with|ahead with)
    """)
    + rf"|{OPENING}(?:new |final )?(?:decision|decided|settled|carried|approved|resolved)(?:\W*$|[,:]| then| made)"
    + rf"|(?:{OPENING}|, )(?!.*\b(?:what|that|how|where|as|way|think|the \w+er|because|if|yes|no|there|here)\b.* it is)"
    + r"(?:[\w'$£€-]+ ){1,8}it is(?:\W*$|,| then)"  # "Tuesday it is."
)
# Words that state a course. They count where they conclude, are firm, or are accepted.
_RULED = re.compile(
    rf"(?<!that ){_WE}(?:{_CHOOSING}|(?:do|make|take|try)\b(?! it without| to| a look| have| need))"
    rf"|{OPENING}(?:then|in that case),? {_WE}(?!{any_of(_NO_CHOICE)})\w"
    r"|\b(?:stays|moves to|is (?:moved|postponed|cancell?ed)|from now on|going forward|from here on)\b"
    r"|(?<!it )(?<!that )\bgoes (?:ahead|to|up to|down to|out on)\b"
    r"|^(?!.*\b(?:i|you|no(?=,)|not(?=,)|it|that|item|next|now|thanks?|bye|see|over to|on to)\b)"
    r"[\w ,'-]{3,50}, then\.?$"  # "Meadow, then."
)
_FIRM = re.compile(rf"{OPENING}(?:we'll|we're going to|we're (?=not|\w+ing)|let's) ?(?:\w+ )?{_CHOOSING}|from now on")
_CONCLUDING = re.compile(
    r"^(?:(?:and|well|yeah|yes|no)\W+)*"
    + any_of("so, then, okay, right, alright, fine, good, great, agreed, in that case")
    + r"|\bthen\W*$|, then\b"
)
_PROPOSED = re.compile(
    any_of("""
    i (?:propose|suggest|vote|move|recommend|say we|think we), proposing, suggesting,
    my (?:proposal|suggestion|recommendation|vote) is, i'd (?:say|suggest|propose|go|skip|keep|drop|vote),
    i was thinking, we should, shall we, should we, why don't we, why not, how about, what about, what if we,
    (?:can|could) we, we could, let's, motion (?:to|is), proposal is
    """)
)
_ACCEPTED = re.compile(
    r"(?<!n't )(?<!not )"
    + any_of("""
    agreed, i agree(?! (?:that|but|it)), seconded, sounds (?:good|great|like a plan), works for (?:me|us), that works,
    fine (?:by|with) me, (?:let's|we'll) do (?:that|it), go for it, go ahead(?=\\W*$), no objections?, deal(?=\\W*$),
    (?:happy|fine|good) with that, i can live with that, makes sense, do it(?=\\W*$), ayes?, all for it
    """)
    + r"(?!.*(?:\bbut\b|\?))"
)
# Running the meeting, and putting a matter off, decide nothing.
_PROCEDURE = re.compile(
    any_of(r"""
    mov(?:e|ing) on, move to (?:the )?(?:next|item), next (?:item|slide|topic), agenda, get (?:started|going), wrap,
    let's (?:start|begin|see|say|hear|look|talk|discuss|go (?:through|over|round|around|back|to)|keep (?:going|moving)),
    (?:stop|leave it|close) (?:there|here), close the meeting, a (?:quick |short )?(?:break|look|round),
    park\w* (?:it|that), table (?:it|that), offline, come back to,
    (?:decide|discuss|talk about|revisit|pick) .{0,30}(?:later|next \w+), not decid\w+,
    keep (?:it|this) (?:short|quick|brief), keep (?:an eye|in mind|that in mind), we'll see, we'll have to,
    (?:nothing|not|n't)(?: \w+){0,2} (?:decided|settled|agreed|final|approved), no decision, go with (?:you|me),
    stop talking, (?:our|this) (?:\w+ ){0,2}meeting, lunch break, (?:pick|choose|vote) (?:on|at) \w+day,
    (?:once|when|after) (?:\w+ ){1,3}(?:has|have|know)
    """)
)


class _Decision(NamedTuple):
    first: int
    last: int
    announced: bool
    stems: frozenset[str]
    context: frozenset[str]  # With the words of the turns that led up to it.


def find_decisions(statements: Sequence[Statement]) -> list[dict[str, Any]]:
    closed: list[_Decision] = []
    standing: deque[_Decision] = deque()
    for place, statement in enumerate(statements):
        if (cue := WITHDRAWAL.search(statement.plain)) and (undone := _reversed_by(statements, place, cue, standing)):
            standing.remove(undone)
        if decision := _decision_at(statements, place):
            _add(statements, decision, standing)
        if len(standing) > _OPEN_TO_CHANGE:
            closed.append(standing.popleft())
    return [as_quote(statements, each.first, each.last) for each in sorted([*closed, *standing])]


def _decision_at(statements: Sequence[Statement], place: int) -> _Decision | None:
    own = statements[place]
    cue = (announced := _ANNOUNCED.search(own.plain)) or _RULED.search(own.plain)
    accepted = _is_accepted(answers(statements, place))
    if cue and is_firm(own, cue) and not _PROPOSED.search(own.plain, 0, cue.start()):
        asked = own.plain.endswith("?")
        holds = accepted or (not asked and (announced or _concludes(statements, place) or _FIRM.search(own.plain)))
    else:
        put = _PROPOSED.search(own.plain) or _sums_up(own)
        announced, holds = None, accepted and len(own.stems) > 1 and put and not JOKE.search(own.plain)
    if not holds or _PROCEDURE.search(own.plain) or _is_contested(statements, place, bool(announced)):
        return None
    first, last = _with_its_subject(statements, place)
    stems = frozenset[str]().union(*(each.stems for each in statements[first : last + 1]))
    context = stems.union(*(statements[other].stems for other in nearby(statements, first, -2)))
    return _Decision(first, last, bool(announced), stems, context) if stems else None


def _sums_up(statement: Statement) -> bool:
    """`So, ninety a year.`"""
    plain = statement.plain
    return (
        len(plain) < 100 and bool(_CONCLUDING.match(plain)) and not (HEDGE.search(plain) or re.search(r"\bi\b", plain))
    )


def _is_accepted(said: Sequence[Statement]) -> bool:
    """Whether someone agrees before anyone says something else that could be agreed with."""
    for statement in said:
        if len(statement.stems) < 4 and _ACCEPTED.search(statement.plain):
            return True
        if len(statement.stems) > 1:
            break
    return False


def _concludes(statements: Sequence[Statement], place: int) -> bool:
    """Whether it, or a bare word before it, sums up: `So we renew`, `Okay. We renew`."""
    own, before = statements[place], statements[max(place - 1, 0)]
    lead = f"{before.plain} " if before.turn == own.turn and not before.stems else ""
    return bool(_CONCLUDING.search(lead + own.plain) or _CONCLUDING.search(own.plain))


def _is_contested(statements: Sequence[Statement], place: int, announced: bool) -> bool:
    objections = (REFUSAL.match(each.plain) or each.plain.startswith("but ") for each in answers(statements, place))
    return is_taken_back(statements, place) or (not announced and any(objections))


def _with_its_subject(statements: Sequence[Statement], place: int) -> tuple[int, int]:
    """`That's settled` says nothing alone: take in more of its turn or, failing that, go to the proposal."""
    first = last = place
    own = statements[place]
    for other in sorted([*nearby(statements, place, -1), *nearby(statements, place, 1)], key=lambda n: abs(n - place)):
        enough = sum(len(each.stems) for each in statements[first : last + 1]) > 2
        beside = statements[other].turn == own.turn and other in (first - 1, last + 1) and abs(other - place) < 3
        if not enough and beside and "?" not in statements[other].plain:
            first, last = min(first, other), max(last, other)
    if any(each.stems for each in statements[first : last + 1]):
        return first, last
    proposals = (other for other in nearby(statements, place, -4) if _PROPOSED.search(statements[other].plain))
    candidates = chain(proposals, nearby(statements, place, -1))
    proposal = next((other for other in candidates if len(statements[other].stems) > 1), None)
    return (first, last) if proposal is None or is_taken_back(statements, proposal) else (proposal, proposal)


def _reversed_by(
    statements: Sequence[Statement], place: int, cue: re.Match[str], standing: deque[_Decision]
) -> _Decision | None:
    """The earlier decision that a withdrawal is about: the one it shares most words with, or the one just made."""
    own = statements[place]
    around = [statements[other] for turns in (-2, 2) for other in nearby(statements, place, turns)]
    earlier = [each for each in standing if statements[each.first].turn < own.turn]
    if not earlier or re.search(r"\b(?:if|unless|not|never|no need to)\b[^,]*$", own.plain[: cue.start()]):
        return None
    named = own.stems.union(*(each.stems for each in around if each.turn == own.turn))

    def likeness(decision: _Decision) -> float:
        later = (each.stems for each in around if each.turn > statements[decision.last].turn)
        told = named.union(*later)
        return len(decision.stems & named) + (len(decision.stems & told) + len(decision.context & named)) / 2

    likest = max(reversed(earlier), key=likeness)
    if likeness(likest) >= 2:
        return likest
    just_made = own.turn - statements[earlier[-1].last].turn <= 6
    return earlier[-1] if just_made and len(own.stems) < 2 and "instead" not in own.plain else None


def _add(statements: Sequence[Statement], new: _Decision, standing: deque[_Decision]) -> None:
    """A later decision on the same subject repeats an earlier one or overrules it: either way one is listed."""
    turn = statements[new.first].turn
    recap = any(RECAP.search(statements[other].plain) for other in (new.first, *nearby(statements, new.first, -1)))
    for old in list(standing):
        apart = turn - statements[old.first].turn
        alike = overlap(old.stems, new.stems)
        thin = min(len(old.stems), len(new.stems)) < 3
        if alike >= 0.5 or apart == 0 or (apart <= 3 and (alike or thin)) or (apart <= 2 and not old.announced):
            if (recap and apart > 3) or (apart <= 3 and old.announced >= new.announced and len(new.stems) < 2):
                return
            standing.remove(old)
            if apart == 0:
                first, last = min(old.first, new.first), max(old.last, new.last)
                new = _Decision(first, last, old.announced or new.announced, old.stems | new.stems, old.context)
    standing.append(new)
