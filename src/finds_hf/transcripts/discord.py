"""DiscordChatExporter's JSON and text. Its CSV is an ordinary table of turns."""

import re
from collections.abc import Iterator
from typing import Any

from finds_hf.tokenization.turn_lines import join_lines
from finds_hf.tokenization.turns import Turn, clean
from finds_hf.transcripts.document import Document, first_record
from finds_hf.transcripts.speakers import Accounts

_SPOKEN_TYPES = {"Default", "Reply", "0", "19", "20", "23", "ChatInputCommand", "ContextMenuCommand"}
_MARKUP = re.compile(r"<@!?(\d+)>|<a?(:\w+:)\d+>")  # Left in when markdown is not processed.

_RULE = "=" * 20
_HEADING = re.compile(r"\[([^\]]{4,30}\d[:.]\d\d[^\]]{0,12})\] (.{1,80}?)(?: \(pinned\))?\s*")
_EXTRAS = {"{Attachments}", "{Embed}", "{Reactions}", "{Stickers}"}
_NOTICES = {"Joined the server.", "Pinned a message.", "Started a thread.", "Changed the channel icon."}


def recognises(document: Document) -> bool:
    if isinstance(document.json, dict):
        author = first_record(document.json.get("messages")).get("author")
        return "guild" in document.json or isinstance(author, dict) and "discriminator" in author
    return len(document.head) > 1 and document.head[0].startswith(_RULE) and document.head[1].startswith("Guild: ")


def read(document: Document) -> list[Turn]:
    if document.json is None:
        return [turn for turn in join_lines(_text_lines(document)) if turn.text not in _NOTICES]
    accounts = Accounts()
    messages = document.json["messages"]
    return [_turn(message, accounts) for message in messages if str(message.get("type", "0")) in _SPOKEN_TYPES]


def _turn(message: dict[str, Any], accounts: Accounts) -> Turn:
    def name_of(user: dict[str, Any]) -> str:
        return accounts.name(str(user.get("id")), user.get("nickname") or user["name"])

    def resolve(markup: re.Match[str]) -> str:
        mentioned = (f"@{name_of(user)}" for user in message.get("mentions", ()) if user["id"] == markup[1])
        return markup[2] or next(mentioned, markup[0])

    speaker = name_of(message["author"])
    return Turn(
        speaker, clean(_MARKUP.sub(resolve, message["content"] or "")), clean(message.get("timestamp", "")) or None
    )


def _text_lines(document: Document) -> Iterator[Turn]:
    in_message = False
    for line in document.lines():
        if heading := _HEADING.fullmatch(line):
            in_message = True
            yield Turn(clean(heading[2]), "", clean(heading[1]))
        elif line.strip() in _EXTRAS or line.strip() == "=" * 62:
            in_message = False
        elif in_message:
            yield Turn("", clean(line))
