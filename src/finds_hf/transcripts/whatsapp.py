"""WhatsApp's text export from iOS and Android. Dates are matched by shape and never parsed, so any locale will do."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from finds_hf.tokenization.turns import Turn, clean
from finds_hf.transcripts.document import Document

_LTR = "\u200e"  # iOS puts this before whatever WhatsApp wrote itself.
_MARKS = r"[\u200e\u200f\u202a-\u202e\ufeff]{0,3}"
_DATE = r"\d{1,4}[^\d\n:]{1,3}\d\d?[^\d\n:]{1,3}\d{1,4}|\d\d?[ .-]{1,2}[^\W\d]{3,9}[ .-]{1,2}\d{2,4}"
_CLOCK = r"\d\d?(?:[:.٫]|\sh\s)\d\d(?:[:.]\d\d)?"
_WORDS = r"[^\d\n\[\]:]"  # Commas, "at", and AM or PM on either side of the clock.
_STAMP = rf"(?:{_DATE}){_WORDS}{{1,16}}{_CLOCK}{_WORDS}{{0,16}}?|{_CLOCK}{_WORDS}{{1,12}}(?:{_DATE})"
_OPENINGS = (
    re.compile(rf"{_MARKS}\[{_MARKS}({_STAMP})\]\s?"),  # iOS, and messages copied from WhatsApp Web
    re.compile(rf"{_MARKS}({_STAMP})\s[-–]\s"),  # Android
    re.compile(rf"{_MARKS}({_STAMP}):\s"),  # iOS before 2018
)
_SENDER = re.compile(r"(.{1,100}?)(?::(?:\s|$)|：)")

_QUOTATION = re.compile(r"""["“„«「][^"“”»」]*["“”»」]|(?<!\w)['‘‚][^'‘’]*['‘’]""")
_OPENING_QUOTE = re.compile(r"""["“„«「]|(?<!\w)['‘‚]""")
_NOTICE = re.compile(
    r"\b(?:changed (?:the|this|their|your)|(?:created|pinned|deleted) (?:group|the|a|this)|security code|end-to-end)\b"
)
_DELETED = (
    "this message was deleted|you deleted this message|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht"
    "|se eliminó este mensaje|eliminaste este mensaje|este mensaje fue eliminado|ce message a été supprimé"
    "|vous avez supprimé ce message|questo messaggio è stato eliminato|hai eliminato questo messaggio"
    "|mensagem apagada|es[st]a mensagem foi apagada|você apagou es[st]a mensagem|dit bericht is verwijderd"
    "|(?:u|je) hebt dit bericht verwijderd|данное сообщение удалено|вы удалили (?:данное|это) сообщение"
    "|bu mesaj silindi|bu mesajı sildiniz|pesan ini (?:telah )?dihapus|anda (?:telah )?menghapus pesan ini"
    "|ta wiadomość została usunięta|تم حذف هذه الرسالة|यह मैसेज डिलीट कर दिया गया"
)
_NO_MESSAGE = re.compile(
    rf"(?:{_DELETED}|missed (?:group )?(?:voice|video) call|waiting for this message|live location shared"
    r"|(?:image|video|audio|sticker|gif|document|contact card) omitted|(?-i:null))\.?",
    re.IGNORECASE,
)
# <Media omitted> and <This message was edited>, in any language; not <3 or <div>.
_IN_ANGLES = r"<(?:[^\W\d]+(?: [^\W\d]+){%d,7}\.?|[^\x00-\x7f][^<>\d]{1,40})>"
_ATTACHMENT = re.compile(
    rf"{_IN_ANGLES % 1}$|<[^<>:]{{1,30}}: [^<>]{{1,200}}\.\w{{2,5}}>|[A-Z]{{3}}-\d{{8}}-WA\d+\.\w+ \([^()]+\)"
    r"|.{1,200}\.\w{2,5} \(file attached\)"
)
_REMARK = re.compile(rf"{_LTR}<[^<>]{{1,200}}>| {_IN_ANGLES % 2}$")
_IOS_PLACEHOLDER = re.compile(
    rf"(?:\S.{{0,200}}\.\w{{2,5}} (?:• {_LTR}?[^{_LTR}]{{1,20}})?)?{_LTR}[^{_LTR}\d:]{{1,40}}$"
)
_IOS_CONTENT = re.compile(rf"{_LTR}(?:@|[^\W\d]{{2,20}} ?:(?:$| https?://))")  # A mention, a poll or a location.


def recognises(document: Document) -> bool:
    if not (opening := _opening(document)):
        return False
    # Other logs put dates in brackets too, but only WhatsApp follows nearly every one with a name and a colon.
    named = [bool(_SENDER.match(line, match.end())) for line in document.head if (match := opening.match(line))]
    return opening is not _OPENINGS[0] or 2 * sum(named) >= len(named)


def read(document: Document) -> list[Turn]:
    opening = _opening(document) or _OPENINGS[1]
    turns = list(_messages(document, opening))
    counts = Counter(turn.speaker for turn in turns)
    notices = {name for name, count in counts.items() if count == 1 and _is_about_someone(name, counts)}
    turns = [turn for turn in turns if turn.speaker not in notices]
    return document.without_title(turns) if any(counts) else []


def _opening(document: Document) -> re.Pattern[str] | None:
    """How this export opens a message. Lines of another style were pasted into one."""
    for index, line in enumerate(document.head[:10]):
        for opening in _OPENINGS:
            if opening.match(line):
                pasted = document.names_speaker(index) and sum(bool(opening.match(x)) for x in document.head) <= index
                return None if pasted else opening
    return None


def _messages(document: Document, opening: re.Pattern[str]) -> Iterator[Turn]:
    time, marked = None, False
    lines: list[str] = []
    for line in document.lines():
        if match := opening.match(line):
            if turn := _turn(time, lines, marked):
                yield turn
            time, marked, lines = clean(match[1]), line[0] == _LTR, [line[match.end() :]]
        else:
            lines.append(line)
    if turn := _turn(time, lines, marked):
        yield turn


def _turn(time: str | None, lines: list[str], marked: bool) -> Turn | None:
    """A message as a turn, or None for a notice or placeholder. iOS `marked` the lines that have an attachment."""
    speaker = ""
    if time:
        if not (sender := _SENDER.match(lines[0])) or not (speaker := _speaker(sender[1])):
            return None
        first = lines[0][sender.end() :].strip()
        if attachment := _ATTACHMENT.match(first.lstrip("\u200e\u200f")):
            first = attachment.string[attachment.end() :]
        elif first[:1] == _LTR and not _IOS_CONTENT.match(first) or marked and first[:1] == "\u200f":
            first = ""
        lines[0] = first
    text = " ".join(lines).rstrip()
    if text.endswith(">"):
        text = _REMARK.sub("", text)
    if _LTR in text and (marked or text.endswith(" omitted")):
        text = text[:-300] + _IOS_PLACEHOLDER.sub("", text[-300:])
    text = clean(text)
    return Turn(speaker, text, time) if text and not _NO_MESSAGE.fullmatch(text) else None


@lru_cache(maxsize=4096)
def _speaker(label: str) -> str:
    """Empty where the colon is inside an Android notice, such as: Ann changed the group name to "Plot: 9"."""
    name = clean(label)
    in_quotation = _OPENING_QUOTE.search(_QUOTATION.sub("", name)) and name.count(" ") > 2
    return "" if in_quotation or _NOTICE.search(name) else name.removeprefix("~").lstrip() or name


def _is_about_someone(label: str, speakers: Counter[str]) -> bool:
    """Whether `label` is a speaker's name and then a clause: a notice in a language that `_NOTICE` lacks."""
    words = label.split()
    return any(" ".join(words[:n]) in speakers and words[n].islower() for n in range(1, len(words) - 3))
