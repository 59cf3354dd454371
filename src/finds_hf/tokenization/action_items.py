"""Who is to do what after a meeting: promises, requests that were accepted, and tasks given by name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .statements import (
    OPENING,
    PROCEDURE,
    UNSURE,
    YES,
    Meeting,
    Statement,
    is_firm,
    is_reply,
    is_withdrawal,
    overlap,
    stems_in,
)
from .wording import any_of

_OPEN_TO_CHANGE = 60  # The latest tasks that a later remark can still repeat or withdraw.
_DEADLINE = re.compile(
    any_of(r"""
    (?:mon|tues|wednes|thurs|fri|satur|sun)day, today, tonight, tomorrow, asap, eod, eow, first thing, as soon as,
    (?:this|next|the) (?:morning|afternoon|evening|weekend), (?:this|next) (?:week|month|sprint), next meeting,
    end of (?:the |next |this )?(?:day|week|month|quarter|play), (?:straight|right) away, the (?:week|day) after,
    after (?:this|the (?:call|meeting)|lunch|stand-?up), (?:in|within) (?:\w+ ){1,3}(?:hours?|days?|weeks?),
    before (?!i |we |you )\w+, by (?:then|noon|lunch\w*|mid\S*|the (?:\d\w+|\S+(?:th|first|second|third)|next|end)),
    (?<!ed )by \d\w*,
    (?<!ed )by (?:two|three|four|five|six|nine|ten|eleven|twelve|jan\w*|feb\w*|march|april|may|june|july|aug\w*|\w+ber)
    """)
)
_SOFTLY = r"(?:(?:just|also|then|still|definitely|quickly|please|have to|go (?:ahead )?and|try (?:to|and)|be) )*"
_WORK = re.compile(
    _SOFTLY
    + any_of(r"""
    (?:re)?(?:send|writ|draft|book|schedul|do|check|work|look|test|updat|prepar|post|order|review)(?:e|ing)?, e-?mail,
    message, ping, call(?! it| that| this), ring, phone, contact, reach out, chase, follow up, draw up, circulate,
    put (?:\w+ ){0,4}(?:together|in|up), forward, publish, upload, arrange, organi[sz]e, set up, buy, pay, revise, fix,
    file, submit, raise, create, confirm, investigate, research, dig, find, figure, sort, handle, take care, own,
    ask(?! you), tell(?! you| me| us), let (?!you|me|us)\w+(?: \w+)? know, (?:talk|speak) (?:to|with), brief, invite,
    print, cancel, build, finish, share, take (?:that|it|this), have a (?:\w+ )?look, get, come up with
    """)
)
# What is done there and then, and what is not done at all.
_NO_TASK = re.compile(
    _SOFTLY.replace("|be", "")
    + any_of(r"""
    be(?! \w+ing| (?:done|finished|ready) by), not, never, say, admit, bet, see(?! if| what| about), hear, think, guess,
    know, need, want, miss, start(?! on| work| the \w+ing), begin, go (?:first|next|on|with|for), show, explain,
    talk about, give (?:it|a|that|him|her) (?:a )?(?:one|two|three|four|five), ask (?:\w+ ){1,3}questions?, \w+(?=\W*$),
    (?:tell|walk|take|talk|run|remind|hold) (?:you|us|me), pull (?:\w+ )?up, keep (?:it|this) \w+, hand over, repeat,
    speak up, (?:un)?mute, zoom, scroll, if, stop, shut up, let you(?! know), leave, drop off, second, vote, believe,
    take (?:notes|the minutes|that as|your word), live, pass, eat, imagine, agree, use, prefer, add (?:that|is), like,
    remember, lose, share (?:my|your), get (?:started|going)
    """)
)
# Each ends where the task's verb would start.
_WORDINGS = {
    "promise": r"\b(?:i'll|you'll(?= have (?:it|them|that))|i should(?= have \w+ \w+ )) "
    r"|\b(?=leave (?:it|that|this) (?:with|to) me)|(?:'s| is) on me\b",
    "request": any_of(r"""
        (?<!what )(?<!how )(?<!why )(?<!where )(?:can|could|would|will) (?:you|some(?:one|body)|anyone|one of you),
        (?:would|do) you mind, please, (?:need|want|like) you to, if you (?:can|could), some(?:one|body) needs to,
        (?:do you want|you(?:'re)? (?:okay|happy|able)) to, who(?: can| will| wants to|'s going to), want me to, shall i
        """)
    + ",? (?!mind)",
    "offer": r"\b(?:i can|i'm going to|let me|happy to|i(?: need| have|'ve got) to|i'd better|i (?:still )?owe) ",
    "instruction": r"\b(?:you(?:'ll|'re going to| need to| have to| should)|i'd like(?: to (?:see|receive))?|i need) ",
    "name": r"\b(?P<name>(?:\w+ )??\w+)"
    r"(?: will|'ll|(?: is|'s) going to|(?: is)? to| should|,? you(?:'re)?|,(?! (?:but|and|i|we|it)\b)) ",
    "order": rf"{OPENING}(?:then |also )?(?=[a-z])(?!do )|\b(?:so|and) you (?=\w)",
}
_WORDED = {name: re.compile(pattern) for name, pattern in _WORDINGS.items()}
_ASKING = re.compile(r"\?$|\b(?:please|needs?|some(?:one|body)|can you|could you)\b")
_HANDING_OUT = re.compile(
    any_of("next (?:meeting|time|steps?), actions?, tasks?, assign\\w*, homework, individual\\w*")
)
_ANOTHER = re.compile(r"^and\b|\balso\b")
_AT_ONCE = re.compile(any_of("i'll just, let me just, here, at the end, right now, for now"))
# Points in a tidy meeting and in a loose one, where most of what people offer to do is done on the spot.
_POINTS = {
    "promise": (3, 1.5),
    "request": (2, 0.5),
    "offer": (1, 0),
    "name": (1, 0),
    "instruction": (0, -0.5),
    "order": (-1, -2),
    "work": (2, 2),
    "deadline": (2, 2),
    "concrete": (1, 1),
    "answered": (1.5, 0.5),
    "names someone": (1, 1),
    "closing round": (0, 1.5),
    "handing out": (0, 1.5),
    "there and then": (-2, -2),
    "unsure": (-2, -1),
    "tentative": (-3, 0),
    "ignored": (-2, -1),
}
_ENOUGH = 4


class _Task(NamedTuple):
    own: Statement
    owner: str
    stems: frozenset[str]
    dated: bool


def find_action_items(meeting: Meeting, overturned: Sequence[Statement]) -> list[Statement]:
    """A task that follows straight on an overturned decision falls with it."""
    sequels = ((decision, each) for decision in overturned for each in meeting.after(decision, 1))
    moot = {each.place for decision, each in sequels if each.stems & decision.stems or "i'll" in each.plain}
    tasks: list[_Task] = []
    for own in meeting.statements:
        if is_withdrawal(own):
            _withdraw(meeting, own, tasks)
        if _score(meeting, own) >= _ENOUGH and own.place not in moot and not meeting.is_taken_back(own):
            _add(meeting, _task_in(meeting, own), tasks)
    return sorted(task.own for task in tasks)


def _score(meeting: Meeting, own: Statement) -> float:
    found = ((wording, cue) for wording, rule in _WORDED.items() for cue in rule.finditer(own.plain))
    met = (_cues(meeting, own, wording, cue) for wording, cue in found)
    return max((meeting.score(cues, _POINTS) for cues in met), default=0)


def _cues(meeting: Meeting, own: Statement, wording: str, cue: re.Match[str]) -> dict[str, bool]:
    plain, mine = own.plain, wording in ("promise", "offer")
    if wording == "name" and all(meeting.names.get(word, own.speaker) == own.speaker for word in cue["name"].split()):
        return {}
    work = bool(_WORK.match(plain, cue.end())) or "you mind" in cue[0]
    if not work and (wording == "order" or PROCEDURE.search(plain, cue.end(), cue.end() + 30)):
        return {}
    if (cue[0] and _NO_TASK.match(plain, cue.end())) or not is_firm(own, cue.start()):
        return {}
    accepted = any(YES.match(each.plain) for each in meeting.answers(own, 1)[:2])
    asked = any(_ASKING.search(each.plain) for each in meeting.before(own, 1) if is_reply(each, own))
    closing = own.speaker == meeting.chair and own.place > 0.85 * len(meeting.statements)
    afterthought = [each for each in meeting.after(own, 0)[:1] if len(each.stems) < 3]  # `Probably Friday.`
    dated, named = any(_DEADLINE.search(each.plain) for each in (own, *afterthought)), bool(meeting.named_in(own))
    doubted = wording != "request" and plain.endswith("?") and not (accepted and dated)
    return {
        wording: True,
        "work": work,
        "deadline": dated,
        "answered": accepted or (mine and asked),
        "names someone": named and not mine,
        "closing round": closing and (wording in ("name", "instruction") or work or named),
        "handing out": closing and meeting.follows(own, _HANDING_OUT, 8),
        "there and then": not dated and bool(_AT_ONCE.search(plain)),
        "concrete": len(own.stems) > 1,
        "unsure": doubted or bool(UNSURE.search(plain)),
        "tentative": bool(UNSURE.search(plain, 0, cue.start())),
        "ignored": wording in ("request", "order") and not accepted,
    }


def _task_in(meeting: Meeting, own: Statement) -> _Task:
    mine = _WORDED["promise"].search(own.plain) or _WORDED["offer"].search(own.plain)
    others = [] if mine else [*meeting.named_in(own), *(each.speaker for each in meeting.answers(own, 1))]
    undated = frozenset(stem for stem in own.stems if not re.match(r"\w+da$|tomorrow|week|afternoon|morn|end", stem))
    return _Task(own, [*others, own.speaker][0], undated, bool(_DEADLINE.search(own.plain)))


def _withdraw(meeting: Meeting, own: Statement, tasks: list[_Task]) -> None:
    named = stems_in([*meeting.before(own, 0), own, *meeting.after(own, 0)])
    for index in reversed(range(len(tasks))[-_OPEN_TO_CHANGE:]):
        if tasks[index].own.turn < own.turn and overlap(tasks[index].stems, named) >= 0.5:
            del tasks[index]
            return


def _add(meeting: Meeting, new: _Task, tasks: list[_Task]) -> None:
    """A task that is asked for, accepted and read back is listed once: where its deadline was last given."""
    recap = meeting.is_recap(new.own)
    for index in reversed(range(len(tasks))[-_OPEN_TO_CHANGE:]):
        old = tasks[index]
        alike, close = overlap(old.stems, new.stems), new.own.turn - old.own.turn <= 2
        accepts = close and old.own.speaker != old.owner == new.own.speaker and not _ANOTHER.search(new.own.plain)
        bare = close and min(len(old.stems), len(new.stems)) < 2
        if (recap and alike) or (old.owner == new.owner and (alike >= 0.5 or accepts or bare)):
            # A question is shown with its answer, but `Someone needs to` does not say who took it on.
            names_owner = accepts and not old.own.text.endswith("?") and not meeting.named_in(old.own)
            if not recap and (names_owner or not old.stems or (new.dated and (len(new.stems) > 1 or not old.dated))):
                tasks[index] = new._replace(stems=old.stems | new.stems)
            return
    tasks.append(new)
