"""How much a sentence looks like a decision. No one cue shows that, so its wording and its setting are scored."""

import re

from .statements import AGREEMENT, OPENING, UNSURE, YES, Meeting, Statement, is_firm, is_reply, is_withdrawal, stems_in
from .wording import any_of

# Points in a tidy meeting and in a loose one, whose talk meets weak cues by chance.
_POINTS = {
    # Its wording.
    "announced": (5, 5),
    "chosen": (3, 2.5),
    "planned": (2, 1),
    "required": (1.5, 1.5),
    "proposed": (1, 0.5),
    "fragment": (1, -1),
    "concrete": (1, 0),
    "narrows": (1, 1.5),
    "on the subject": (0, 1),
    "asked": (-2, -2),
    "unsure": (-2, -1.5),
    "personal": (-2, -2),
    "past": (-2, -2),
    "thin": (-1, -2),
    "only withdraws": (-4, -4),
    # What led up to it.
    "by the chair": (2, 1.5),
    "concluding": (1.5, 1),
    "mandated": (2, 3),
    "deciding": (1, 1),
    "takes up": (1, 0),
    "opens a topic": (-1, -0.5),
    "from the last meeting": (0, -4),
    # How it was received.
    "sealed": (3, 2),
    "agreed to": (2.5, 2),
    "acknowledged": (0.5, 0.5),
    "acted on": (0.5, 0),
    "opposed": (-2, -2),
}
_WE = (
    r"(?<!that )(?<!saying )(?:(?:\bwe(?:'ll|'re (?:not )?going to| won't)|\blet's) |\bwe're (?=(?:\w+ )?\w+ing\b)"
    rf"|(?:{OPENING}|, |\b(?:and|so|then|case) )we )"
    r"(?:(?:just|all|also|now|definitely|not|then|still|only|simply|officially|actually|even) )*+"
)
_CHOOSING = (
    r"(?:go(?:ing)? (?:with|for|ahead)|(?:be )?(?:stick|stay|keep|us|drop|cut|scrap|skip|cancel|postpon|push|switch"
    r"|hir|buy|renew|launch|ship|rais|offer|adopt|approv|extend|cap|charg|pay|sign|pick|choos|replac|remov|clos|freez"
    r"|stop|mov|hold|leav|add|focus)(?:e|\w?ing)?)\b"
)
_STATE = r"""
    \w+n't, can, could, should, would, might, need, have, had, get, got, know, see, want, think, be, lose, were, did,
    said, went, found, [a-z']+'\w+, we, \w+ed, (?:talk|look|wait|think|gett|runn)\w*
    """
# From the surest wording to the least sure. A sentence scores for the first that it has.
_WORDINGS = {
    "announced": any_of(r"""
        (?:we(?:'ve| have|'re)?|i've) (?:all |just |now )?(?:decided|agreed|settled on|chosen)(?! (?:on )?(?:wh|how)),
        (?:the|our|my|final) decision(?: here)?(?: is|'s|:)(?! not), decision made, the (?:new )?plan is,
        (?:is|are) (?:now )?approved, (?:we'll|we're|let's|we) go(?:ing)?(?: to go)? (?:with|ahead)
        """)
    + rf"|{OPENING}(?:new |final )?(?:decision|decided)[,:]"
    + rf"|(?:{OPENING}|, )(?!.*\b(?:wh\w+|that|how|as|way|think|because|if|yes|no|t?here)\b.* it is)"
    + r"(?:[\w'$£€-]+ ){1,8}it is(?:\W*$|,| then)",  # "Tuesday it is."
    "chosen": rf"{_WE}{_CHOOSING}|"
    + any_of(r"""
        stays, moves to, (?:is|are) (?:moved|postponed|cancell?ed|scrapped|cut|dropped), going forward, as of,
        from (?:now on|here on|tomorrow|next), (?<!it )(?<!that )goes (?:ahead|to|up|down|out)
        """),
    "planned": rf"{_WE}(?!{any_of(_STATE)})\w|\bwe'll (?:have|get) (?!to)",
    "required": any_of(r"""
        (?<!i )(?<!you )(?:should(?:n't)?|must), (?<!i )(?<!you )(?:has|have|needs?) to be, we (?:have|need) to,
        (?:will|it'll) be, (?:'s|is|are) (?:\w+ )?going to (?:be|have), (?:we|they)(?: don't)? want(?! to (?:know|see))
        """),
    "proposed": any_of("""
        i (?:propose|suggest|vote|move|recommend|say|think we|want), my (?:proposal|suggestion|recommendation|vote),
        i'd (?:say|suggest|propose|go|skip|keep|drop|vote|do|like to), i was thinking, shall we, why don't we, why not,
        how about, what about, what if we, (?:can|could) we, we (?:could|can)(?!'t), motion (?:to|is)
        """),
}
_WORDED = {name: re.compile(pattern) for name, pattern in _WORDINGS.items()}
# What makes something said nearby a decision.
_SEAL = re.compile(
    any_of(r"""
    (?:that|it|this)(?:'s| is) (?:\w+ ){0,2}(?:decided|settled|sorted|agreed|final|carried|approved|unanimous|locked),
    (?:that|it)'s (?:a|the|our|my) (?:\w+ )?(?:decision|plan|deal|call|policy|rule), that's what we(?:'ll|'re),
    (?:let's|we'll) (?:do|go with|try) (?:that|it)(?=\W*$|,| then), lock (?:it|that) in, that settles it,
    i'm (?:calling it|making the call), (?:executive|final) (?:decision|call|answer), motion (?:carrie|passe)[sd],
    any(?:one|body)? (?:objections?|object|disagree|against), all in favou?r, show of hands,
    every(?:one|body) (?:okay|happy|good|comfortable|agreed?s?)
    """)
    + rf"|{OPENING}(?:decided|settled|carried|approved|done|sold|decision(?: made)?)(?: then)?\W*$"
)
_MANDATE = re.compile(
    any_of(r"""
    (?<!functional )(?<!user )requirements?, (?:the|our) board(?='s| \w+s\b| decision), management, head office,
    (?:got|received) (?:an? |some )?(?:e-?mail|message|instructions)
    """)
)
_DECIDING = re.compile(any_of(r"(?:to|let's) (?:decide|settle|agree), decisions?, conclu\w+, recap, summar\w+, sum up"))
_NUMBER = re.compile(
    r"\d|(?:two|thre|four|fiv|six|seven|eight|nin|ten|twelv|twent|thirt|fort|fift|hundr|thousand)(?:een|teen|t)?$"
)
_CONCLUDING = re.compile(
    r"^(?:(?:and|well|oh|yeah|yes|no)\W+)*"
    + any_of("so, then, okay, right, alright, fine, good, great, agreed, in that case, go on then")
    + r"|\bthen\W*$|, then,|^(?:yeah|yes|yep|cool)\W*$|^(?:yeah|yes), that's"
)
_CONCRETE = re.compile(
    r"\d|"
    + any_of(r"""
    two, three, four, five, six, seven, eight, nine, ten, twelve, \w+teen(?:th)?, (?:twen|thir|for|fif|six|nine)ty,
    hundred, thousand, percent, (?:mon|tues|wednes|thurs|fri|satur|sun)days?, the (?!mon|bo|wi|pa|you)\w+th, starting
    """)
)
_NARROWING = re.compile(
    any_of(r"""
    (?<!not )only, instead, rather than, without, no (?!one|problem|worries|need|idea|i\b|we\b|it\b|that)\w+, skip\w*,
    drop\w*, (?:leav|tak)\w+ (?:\w+ ){0,2}(?:out|away), get rid, focus\w*, not going to
    """)
)
_CLAUSE = re.compile(
    r"'(?:s|re|ve|m|ll|d|t)\b|" + any_of("i, you, we, it, they, is, are, was, were, has, have, will, that")
)
_PERSONAL = re.compile(any_of("i'll, i'm, i can, i have, i've, i need, you, your, me, thanks?"))
_PAST = re.compile(any_of("was, were, had, did, didn't, been, used to, already, last (?:time|week|year|month|meeting)"))
_OBJECTION = re.compile(
    rf"{OPENING}(?:but|only|except)\b|"
    + any_of("but(?! okay| fine| ye), though, won't, can't(?! argue), too (?:much|\\w+ive)")
)
_TASK = re.compile(any_of("i'll, can you, could you"))


def decision_score(meeting: Meeting, own: Statement) -> float:
    found = ((name, cue.start()) for name, rule in _WORDED.items() if (cue := rule.search(own.plain)))
    wording, start = next(found, ("", 0))
    if not is_firm(own, start if wording else len(own.plain)):
        return 0
    cues = _in_its_words(meeting, own, wording, start) | _leading_up(meeting, own, wording) | _reception(meeting, own)
    return meeting.score(cues, _POINTS)


def _in_its_words(meeting: Meeting, own: Statement, wording: str, start: int) -> dict[str, bool]:
    plain, stated = own.plain, wording not in ("", "proposed")
    subject = [stem for stem in own.stems if not _NUMBER.match(stem)]
    return {
        wording or "fragment": bool(wording) or not _CLAUSE.search(plain),
        "concrete": bool(_CONCRETE.search(plain)),
        "narrows": bool(_NARROWING.search(plain)),
        "on the subject": sum(meeting.mentions[stem] > 5 for stem in subject) > 1,
        "asked": "?" in plain and not _SEAL.search(plain) and not re.search(r", (?:okay|yeah|right|agreed)\?", plain),
        "unsure": bool(UNSURE.search(plain)),
        "personal": not stated and bool(_PERSONAL.search(plain) or meeting.named_in(own)),
        "past": wording != "announced" and bool(_PAST.search(plain, max(start - 20, 0))),
        "thin": len(own.stems) < 2 or not subject,
        "only withdraws": not stated and is_withdrawal(own),
    }


def _leading_up(meeting: Meeting, own: Statement, wording: str) -> dict[str, bool]:
    chairs = own.speaker == meeting.chair
    lead = [each for each in meeting.before(own, 0)[:1] if len(each.stems) < 2]
    heard = own.stems & stems_in(each for each in meeting.before(own, 6) if is_reply(each, own))
    rules = wording not in ("", "proposed") or bool(_NARROWING.search(own.plain))
    return {
        "by the chair": chairs,
        "concluding": any(_CONCLUDING.search(each.plain) or AGREEMENT.match(each.plain) for each in (own, *lead)),
        "mandated": chairs and rules and meeting.follows(own, _MANDATE, 6),
        "deciding": bool(wording) and meeting.follows(own, _DECIDING, 6),
        "takes up": bool(heard),
        "opens a topic": not wording and not heard,
        "from the last meeting": wording == "announced" and own.place < len(meeting.statements) / 10,
    }


def _reception(meeting: Meeting, own: Statement) -> dict[str, bool]:
    preceding, following = (_still_about(own, near) for near in (meeting.before(own, 0), meeting.after(own, 3)))
    return {
        "sealed": any(_SEAL.search(each.plain) for each in (*preceding, own, *following)),
        "agreed to": any(AGREEMENT.search(each.plain) for each in following if is_reply(each, own)),
        "acknowledged": any(YES.match(each.plain) for each in meeting.answers(own)[:1]),
        "acted on": any(_TASK.search(each.plain) for each in meeting.after(own, 2)),
        "opposed": any(_OBJECTION.search(each.plain) for each in meeting.answers(own, 1)),
    }


def _still_about(own: Statement, near: list[Statement]) -> list[Statement]:
    """Up to the first with other matter: agreement beyond that may be with the other matter."""
    for count, each in enumerate(near):
        if len(each.stems - own.stems) > 1:
            return near[: count + (len(each.stems) < 4)]
    return near
