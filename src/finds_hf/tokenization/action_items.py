"""Who is to do what after a meeting: promises, requests that were accepted, and tasks given by name."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .statements import (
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
from .word_lists import STOP_WORDS
from .wording import any_of, name_words, words_of

_TITLES = {*"bcdefgh", "mr", "mrs", "ms", "dr", "chair", "minister", "user", "project", "team", "speaker"}
_OPEN_TO_CHANGE = 60  # The latest tasks that a later remark can still repeat or withdraw.
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DEADLINE = re.compile(
    any_of(rf"""
    {_DAY}, today, tonight, tomorrow, (?:this|next) (?:morning|afternoon|evening|week|weekend|month|sprint|meeting),
    end of (?:the |next |this )?(?:day|week|month|quarter|play), eod, eow, asap, first thing, straight away, right away,
    after (?:this|the (?:call|meeting)|lunch), (?:in|within) (?:\w+ ){{1,3}}(?:hours?|days?|weeks?),
    (?<!divided )(?:by|before) (?:then|noon|lunch\w*|mid\S*|\d\w*),
    (?:by|before) the (?:\d\w+|\w+(?:th|first|second|third)|next|end|weekend),
    (?:the )?(?:week|day) after,
    (?<!ed )by (?:two|three|four|five|six|nine|ten|eleven|twelve|jan\w*|feb\w*|march|april|may|june|july|aug\w*|\w+ber)
    """)
)
_SOFTLY = (
    r"(?:(?:just|also|then|still|definitely|quickly|please|personally|have to|go and|go ahead and|try (?:to|and)) )*"
)
_TASK = re.compile(
    _SOFTLY
    + any_of(r"""
    (?:re)?send, e-?mail, mail, message, text, ping, call(?! it| that| this), ring, phone, contact, reach out, chase,
    follow up, (?:re)?write, (?:re)?draft, draw up, prepare, put together, circulate, forward, post, publish, upload,
    (?:re)?book, (?:re)?schedule, arrange, organi[sz]e, set up, order, buy, pay, update, revise, redo, fix, patch, file,
    submit, raise, log, open a, create, (?:double.)?check, confirm, verify, review, test, investigate, research, dig,
    look into, find out, work on, work out, figure out, sort, handle, take care of, own, ask(?! you), notify, inform,
    tell(?! you| me| us), let (?!you|me|us)\w+(?: \w+)? know, (?:talk|speak) (?:to|with), brief, invite, remind, print,
    collect, pick up, bring(?! (?:it |that |this )?up), deliver, register, sign, cancel, renew, build, deploy, merge,
    document, finish, finali[sz]e, announce, measure, pull, get (?:in touch|back to|(?:\w+ ){0,3}quotes?),
    share(?! my| your| the screen), add(?! that\W*$| to that), make sure, take (?:that|it|this)(?: one| on)?(?=\W*$|,),
    do (?:that|it)(?=\W*$|,), find, change, report, apply, (?:have|take) a look, look at, start work, cover, run,
    go through (?:the|all|every\w*|what\w*), get (?:\w+ ){1,4}(?:done|sorted|sent|over|out|in|booked|fixed), loop in,
    swap
    """)
)
# What is done there and then, and what is not done at all.
_NO_TASK = re.compile(
    _SOFTLY
    + any_of(r"""
    be(?! (?:sending|writing|working|doing|(?:done|finished|ready) by)), not, never, say, admit, bet, see, hear, think,
    guess, know, need, want, miss, start(?! (?:on|work|the \w+ing)), begin, go (?:first|next|on|with|for),
    \w+ (?:\w+ )?the (?:agenda|slides), show you, explain, talk about,
    give (?:it|a|him|her) (?:a )?(?:one|two|three|four|five), ask (?:a|some|my|the) (?:\w+ ){0,2}questions?, now,
    tell (?:you|me|us), share (?:my|your), pull (?:\w+ )?up, keep (?:it|this) \w+, hand over, move on, come back,
    (?:walk|take|talk|run) (?:you|us|me), give (?:you|us|me) (?:an? )?(?:quick |short )?(?:update|overview|second),
    repeat\w*, remind (?:me|us), speak(?:ing)? up, mut(?:e|ing), zoom\w*, scroll\w*, if,
    stop (?:there|here|talking|sharing), shut up, let you(?! know), leave, have to (?:leave|go|drop|run),
    take (?:notes|the minutes|that as|your word), second, vote, believe, live, pass, drop off, eat, probably, maybe
    """)
)
_PROMISE = re.compile(r"\b(?:i'll|you'll(?= have (?:it|them|that))) ")
_BARE_PROMISE = re.compile(rf"{OPENING}(?:i'll|i can|me|i can (?:do|take) (?:that|it)(?: one)?)\W*$")
_VERB_AHEAD = re.compile(rf"{OPENING}(?:then |also )?(?=[a-z])")
_OFFER = re.compile(r"\b(?:i can|i'm going to|let me|i(?:'m| am)? happy to|i (?:need|have) to|i've got to) ")
_TAKEN_ON = re.compile(
    any_of("leave (?:it|that|this) (?:with|to) me, (?:that|it)(?: one)?'s on me(?=\\W*$), action on me")
)
_REQUEST = re.compile(
    r"(?<!what )(?<!how )(?<!why )(?<!where )"
    r"\b(?:(?:can|could|would|will) (?:you|someone|somebody|anyone|one of you)(?: mind)?|please"
    r"|(?:need|want|like) you to|if you (?:can|could)"
    r"|(?P<anyone>you(?:'ll|'re going to| need to| have to| should))|who(?: can| will| wants to|'s going to)),? "
)
_YES = re.compile(
    r"^(?:(?:oh|ah|well|so)\W+|\w+, ){0,3}(?:👍|"
    + any_of("""
    yes, yeah, yep, yup, sure, okay, alright, fine, will do, can do, on it, of course, no problem, no worries,
    absolutely, certainly, definitely, done, got it, happy to, i can(?!'t), i'll, consider it done, doable, noted,
    leave it
    """)
    + r")(?!.*\b(?:but|can't|won't)\b)"
)
_THANKS = re.compile(any_of("thanks?, please, great, perfect, brilliant, lovely, good, do that"))


class _Task(NamedTuple):
    place: int
    owner: str
    stems: frozenset[str]
    dated: bool


def find_action_items(statements: Sequence[Statement]) -> list[dict[str, Any]]:
    speakers = dict.fromkeys(statement.speaker for statement in statements)
    owners = {word: speaker for speaker in speakers for word in name_words([speaker]) - STOP_WORDS - _TITLES}
    tasks: list[_Task] = []
    for place, statement in enumerate(statements):
        if WITHDRAWAL.search(statement.plain):
            _withdraw(statements, place, tasks)
        task = _promised(statements, place) or _requested(statements, place) or _assigned(statements, place, owners)
        if task and not is_taken_back(statements, place):
            _add(statements, task, tasks)
    return [as_quote(statements, task.place, task.place) for task in sorted(tasks)]


def _task(statements: Sequence[Statement], place: int, owner: str) -> _Task:
    own = statements[place]
    undated = frozenset(stem for stem in own.stems if not re.match(r"\w+da$|tomorrow|week|afternoon|morn|end", stem))
    return _Task(place, owner, undated, bool(_DEADLINE.search(own.plain)))


def _clues(statement: Statement, cue: re.Match[str]) -> tuple[bool, bool]:
    """Whether the cue leads to a verb of office work, and to a deadline. Neither, if it leads to no task at all."""
    if _NO_TASK.match(statement.plain, cue.end()) or not statement.plain[cue.end() :].strip(" ,.?!"):
        return False, False
    verb = "you mind" in cue[0] or bool(_TASK.match(statement.plain, cue.end()))
    return verb, bool(_DEADLINE.search(statement.plain))


def _promised(statements: Sequence[Statement], place: int) -> _Task | None:
    own = statements[place]
    before = [statements[other] for other in nearby(statements, place, -1)]
    asked = any(_REQUEST.search(each.plain) for each in before if each.speaker != own.speaker)
    if "?" in own.plain and not re.search(r"\b(?:okay|alright|right|yeah|shall i)\?$", own.plain):
        return None
    if _BARE_PROMISE.match(own.plain) and any(each.plain.startswith("who") for each in before):
        return _task(statements, place, own.speaker)
    welcomed = asked or any(_THANKS.match(each.plain) for each in answers(statements, place, 1))
    for pattern in (_PROMISE, _OFFER):
        for cue in pattern.finditer(own.plain):
            verb, deadline = _clues(own, cue)
            enough = (verb or deadline) if pattern is _PROMISE else (verb + deadline + welcomed > 1)
            if enough and is_firm(own, cue):
                return _task(statements, place, own.speaker)
    return _task(statements, place, own.speaker) if _TAKEN_ON.search(own.plain) else None


def _requested(statements: Sequence[Statement], place: int) -> _Task | None:
    own = statements[place]
    cues = [cue for cue in _REQUEST.finditer(own.plain) if is_firm(own, cue)]
    bare = (opening := _VERB_AHEAD.match(own.plain)) and _is_bare_request(own, opening)
    # `You need to send it` is as often about anyone at all, unless it says by when.
    if not bare and not any((all if cue["anyone"] else any)(_clues(own, cue)) for cue in cues):
        return None
    said = answers(statements, place)
    if said and not REFUSAL.match(said[0].plain) and (yes := [each for each in said if _YES.match(each.plain)]):
        return _task(statements, place, yes[0].speaker)
    return None


def _is_bare_request(statement: Statement, opening: re.Match[str]) -> bool:
    """`Call the landlord tomorrow.` or `Prototype by the eleventh?`"""
    verb, deadline = _clues(statement, opening)
    elliptic = re.fullmatch(r"(?!.*\b(?:i|we|it|is|are|they)\b)(?:[\w,-]+ ){1,5}by [\w ]+[?.]", statement.plain)
    return deadline and (verb or bool(elliptic))


def _assigned(statements: Sequence[Statement], place: int, owners: dict[str, str]) -> _Task | None:
    """`Raj will send it`, `Raj to send it` and `Raj, send it today`."""
    own = statements[place]
    for cue in re.finditer(r"\b(\w+)(?: will|'ll| is going to|'s going to| is to| to|,? you(?:'ll)?|,) ", own.plain):
        if cue[1] in owners and owners[cue[1]] != own.speaker and "?" not in own.plain and is_firm(own, cue):
            verb, deadline = _clues(own, cue)
            opens = not words_of(re.sub(OPENING, "", own.plain[: cue.start()]))
            future = "ll " in cue[0] or "going" in cue[0]
            if (verb and (opens or future)) or (deadline and future):
                return _task(statements, place, owners[cue[1]])
    return None


def _withdraw(statements: Sequence[Statement], place: int, tasks: list[_Task]) -> None:
    own = statements[place]
    turn = [statements[other] for turns in (-1, 1) for other in nearby(statements, place, turns)]
    named = own.stems.union(*(each.stems for each in turn if each.turn == own.turn))
    for index in reversed(range(len(tasks))[-_OPEN_TO_CHANGE:]):
        if statements[tasks[index].place].turn < own.turn and overlap(tasks[index].stems, named) >= 0.5:
            del tasks[index]
            return


def _add(statements: Sequence[Statement], new: _Task, tasks: list[_Task]) -> None:
    """A task that is asked for, accepted and read back is listed once: where its deadline was last given."""
    own = statements[new.place]
    recap = any(RECAP.search(statements[other].plain) for other in (new.place, *nearby(statements, new.place, -1)))
    for index in reversed(range(len(tasks))[-_OPEN_TO_CHANGE:]):
        old = tasks[index]
        earlier, alike = statements[old.place], overlap(old.stems, new.stems)
        close = own.turn - earlier.turn <= 2
        accepts = close and earlier.speaker != old.owner == own.speaker and (alike or len(new.stems) < 3)
        bare = close and min(len(old.stems), len(new.stems)) < 2
        if (recap and alike) or (old.owner == new.owner and (alike >= 0.5 or accepts or bare)):
            if not recap and ((new.dated and (new.stems or not old.dated)) or not old.stems):
                tasks[index] = new._replace(stems=old.stems | new.stems)
            return
    tasks.append(new)
