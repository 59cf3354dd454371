"""What a summary should not be about: greetings, listening noises, sound checks and jokes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from .fillers import without_fillers
from .turns import Turn, speakers_of
from .word_lists import STOP_WORDS, words
from .wording import any_of, clipped, name_words, sentences_of, words_of

_ONE_LINE_WORDS, _FEW_WORDS, _QUOTED_CHARACTERS = 30, 5, 300
_EMPTY_WORDS = STOP_WORDS | frozenset(
    words("""
    afternoon aw awesome bad bro brb buddy cheers ciao cool cya d day dear dude evening folks friend goodbye goodnight
    greetings guys ha hah he heh hehe heya hiya howdy k kk later lmao long m ma man mate meet morning nah nice night np
    p r rofl s sup t team test testing thx time today ty u um uh ur wassup welcome whats x xd xo xoxo xx y ya yo
    aloha alr bonjour chillin chilling cu dunno g2g gm gn gtg gud hbu hola hru idk ily luv morn nite nm nmu nvm okey
    okie oi same ta ttyl tysm wazzup wbu whatsup wsg wyd yea yeh yess
    care take hope pleased likewise perfect weekend file_gif file_photo file gif photo sticker media omitted
    """)
)
_DRAWN_OUT = re.compile(r"(\w)\1{2,}")
_LAUGH = re.compile(r"a?(?:h+[aei]+){2,}h*|hey+|hi+|hello+|ok+|lo+l+")
_LISTENING = frozenset(
    words("""
    ah alright and but cool exactly fine good great ha haha huh indeed kay lol nice oh ok okay right so sure true well
    wow yeah yep yes yup
    """)
)
_WANTS_ANSWER = re.compile(
    r"\?|"
    + any_of("""
    (?:can|could|would|will|shall|should|do|did|are|have) (?:you|we|i), please, let's, (?:we|you) (?:should|could),
    how about, what about, i (?:propose|suggest), i'll, in favou?r
    """),
    re.IGNORECASE,
)
_CHATTER = re.compile(
    any_of(r"""
    (?:can|can't|cannot|could|couldn't) (?:\w+ ){0,2}hear (?:me|us|you)(?: \w+)?(?=\W*$), you're (?:on )?muted?,
    i was (?:on )?muted?, unmute, you(?:'re| are) (?:breaking up|frozen|cutting out), you froze, loud and clear,
    see my screen, (?:share|sharing) (?:my|your) screen, is (?:this thing|the recording|my mic\w*) on, are we recording,
    sorry i'm late, how (?:are|r) (?:you|u)(?: all| doing| today)?(?=\W*$), how's it going,
    how was (?:your|the) (?:weekend|holiday|vacation), (?:have a|had a) (?:good|nice|great) (?:weekend|day|one),
    (?:just|only) (?:kidding|joking), thanks? (?:you )?(?:all |everyone )?for (?:coming|joining),
    ^(?:hi|hello|hey|bye|goodbye|(?:good )?(?:morning|afternoon|evening))(?:\W+\w+)?(?=\W*$)
    """),
    re.IGNORECASE,
)
_CHATTER_NOTE = re.compile(
    any_of(r"""
    greet(?:s|ed|ing)?, says? (?:hi|hello|goodbye|bye), jok(?:es?|ed|ing), kidding, laugh\w*, small talk,
    (?:can|can't|cannot|couldn't) hear (?:him|her|them|each other|(?-i:[A-Z]\w+)), on mute, (?:is|was) muted,
    shar\w+ (?:his|her|their|the) screen, (?:is|was|are|were) late (?:for|to) the (?:meeting|call),
    introduc\w+ (?:him|her|them)sel\w+, roll call, (?:is|are) absent, welcom\w+ (?:\w+ ){1,3}to the,
    thank(?:s|ed|ing)(?! to), (?:lunch|coffee) break,
    (?:meeting|call) (?:is|has|was) (?:over|ended|finished|adjourned|being recorded)
    """),
    re.IGNORECASE,
)
_EQUIPMENT = re.compile(any_of("mics?, mikes, microphones?, headsets?, webcam"), re.IGNORECASE)
_SOUND_CHECK = re.compile(
    any_of(r"check\w*, test\w*, adjust\w*, work(?:s|ing)?, put\w*, turn\w*, problems?, trouble, off")
)
_HAS_OUTCOME = re.compile(r"\d|" + any_of(r"will, decid\w+, agree\w*"))
_TOPIC_MENTIONS = 8


def is_too_small(turns: Sequence[Turn]) -> bool:
    """Whether a summary could only repeat the chat or add to it."""
    names, seen, has_content = name_words(speakers_of(turns)), 0, False
    limit = _ONE_LINE_WORDS if len(turns) == 1 else _FEW_WORDS
    for turn in turns:
        said = words_of(turn.text)
        seen += len(said)
        has_content = has_content or not all(word in names or _is_empty(word) for word in said)
        if has_content and seen > limit:
            return False
    return not has_content or sum(len(turn.text) for turn in turns) <= _QUOTED_CHARACTERS


def _is_empty(word: str) -> bool:
    forms = word, _DRAWN_OUT.sub(r"\1", word), _DRAWN_OUT.sub(r"\1\1", word)
    return not _EMPTY_WORDS.isdisjoint(forms) or (len(word) < 40 and bool(_LAUGH.fullmatch(word)))


def quoted(turns: Sequence[Turn]) -> str:
    """The turns in their own words. Of a long run, the first few and a count of the rest."""
    spoken, room = [turn for turn in turns if turn.text], _QUOTED_CHARACTERS
    lines: list[str] = []
    for turn in spoken[:12]:
        if lines and len(turn.text) > room:
            break
        text = clipped(turn.text, room)
        lines.append(f'{turn.speaker}: "{text}"' if turn.speaker else f'"{text}"')
        room -= len(text)
    rest = len(spoken) - len(lines)
    return " ".join(lines) + (f" ({rest:,} more {'turn' if rest == 1 else 'turns'} not quoted.)" if rest else "")


def substance(turns: Iterable[tuple[int, Turn]]) -> Iterator[tuple[int, Turn]]:
    """Numbered turns less fillers and chatter. A bare `yeah` stays only where it is the first answer to something."""
    asked = None
    for number, turn in turns:
        text = " ".join(each for each in sentences_of(without_fillers(turn.text)) if not is_chatter(each))
        said = words_of(text)
        if text and (not said or _LISTENING.issuperset(said)) and "👎" not in text and asked in (None, turn.speaker):
            continue
        if text:
            asked = turn.speaker if _WANTS_ANSWER.search(text[-200:]) else None
            yield number, turn._replace(text=text)


def is_chatter(sentence: str) -> bool:
    """Whether a spoken sentence is a greeting or a sound check, with no room in it for anything else."""
    match = _CHATTER.search(sentence.replace("’", "'")) if len(sentence) < 100 else None
    rest = words_of(f"{sentence[: match.start()]} {sentence[match.end() :]}") if match else []
    return bool(match) and sum(not _is_empty(word) for word in rest) < 2


def discusses_equipment(turns: Iterable[Turn]) -> bool:
    return sum(len(_EQUIPMENT.findall(turn.text)) for turn in turns) >= _TOPIC_MENTIONS


def is_chatter_note(sentence: str, equipment_is_topic: bool) -> bool:
    """Whether a sentence that the model wrote reports small talk, and no plan or figure."""
    sound_check = not equipment_is_topic and _EQUIPMENT.search(sentence) and _SOUND_CHECK.search(sentence)
    return bool(sound_check or _CHATTER_NOTE.search(sentence)) and not _HAS_OUTCOME.search(sentence)
