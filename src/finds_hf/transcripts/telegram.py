"""Telegram Desktop's `result.json`, of one chat or of a whole account."""

from typing import Any

from finds_hf.tokenization.turns import Turn, clean
from finds_hf.transcripts.document import Document, first_record
from finds_hf.transcripts.speakers import Accounts

_CHAT_LISTS = ("chats", "left_chats")


def recognises(document: Document) -> bool:
    export = document.json
    if not isinstance(export, dict):
        return False
    first = first_record(export.get("messages"))
    one_chat = first.get("type") in ("message", "service") and "date" in first
    return one_chat or any(isinstance(export.get(key), dict) and "list" in export[key] for key in _CHAT_LISTS)


def read(document: Document) -> list[Turn]:
    export, accounts = document.json, Accounts()
    chats = [chat for key in _CHAT_LISTS for chat in export.get(key, {}).get("list", ())] or [export]
    chat = chats[document.choose_chat([chat.get("name") or chat.get("type") or "unnamed" for chat in chats])]
    return [
        Turn(_sender(message, accounts), clean(_text(message)), clean(message.get("date", "")) or None)
        for message in chat["messages"]
        if message.get("type") != "service"
    ]


def _sender(message: dict[str, Any], accounts: Accounts) -> str:
    account = str(message.get("from_id", ""))
    return accounts.name(account, message.get("from") or account)  # A deleted account has no name.


def _text(message: dict[str, Any]) -> str:
    if poll := message.get("poll"):
        return f"{poll['question']} {' / '.join(answer['text'] for answer in poll['answers'])}"
    text = message.get("text") or ""
    return text if isinstance(text, str) else "".join(part if isinstance(part, str) else part["text"] for part in text)
