"""Slack's export: a list of messages, whose mentions and links are in Slack's own markup."""

import re
from typing import Any

from finds_hf.tokenization.turns import Turn, clean
from finds_hf.transcripts.document import Document, first_record
from finds_hf.transcripts.speakers import Accounts

_NOTICE = re.compile(
    r"(?:channel|group|app_conversation)_\w+|(?:un)?pinned_item|bot_(?:add|remove|enable|disable)|reminder_\w+|tombstone"
    r"|message_(?:deleted|changed)|huddle_thread|sh_room_\w+|joiner_notification\w*|tabbed_canvas_updated"
)
_MARKUP = re.compile(r"<((?:[@#!]|\w{2,20}:)[^<>|]{1,2000})(?:\|([^<>]{0,2000}))?>")


def recognises(document: Document) -> bool:
    first = first_record(_messages(document))
    return "ts" in first and (first.get("type") == "message" or "user" in first and "text" in first)


def read(document: Document) -> list[Turn]:
    messages, accounts = _messages(document), Accounts()
    profiles = {message["user"]: message["user_profile"] for message in messages if "user_profile" in message}
    profiles |= {user["id"]: user | (user.get("profile") or {}) for user in document.slack_users}
    names = {user: _name(profile) or user for user, profile in profiles.items()}

    def name_of(user: str) -> str:
        return accounts.name(user, names.get(user, user))

    def resolve(markup: re.Match[str]) -> str:
        target, label = markup[1], markup[2]
        if target[0] == "@":
            return "@" + (name_of(target[1:]) if target[1:] in names else label or target[1:])
        if target[0] == "#":
            return "#" + (label or target[1:])
        if target[0] == "!":  # @here, a user group or a date.
            return label or "@" + target[1:]
        return label or target

    turns = []
    for message in messages:
        if not _NOTICE.fullmatch(message.get("subtype") or ""):
            bot = message.get("username") or _name(message.get("bot_profile") or {})
            user = message.get("user") or message.get("bot_id") or ""
            speaker = clean(bot) if bot and user not in names else name_of(user)
            text = _MARKUP.sub(resolve, message.get("text") or _attached_text(message))
            text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
            turns.append(Turn(speaker, clean(text), clean(str(message["ts"]))))
    return turns


def _messages(document: Document) -> Any:
    return document.json.get("messages") if isinstance(document.json, dict) else document.json


def _name(profile: dict[str, Any]) -> str:
    return profile.get("display_name") or profile.get("real_name") or profile.get("name") or ""


def _attached_text(message: dict[str, Any]) -> str:
    """Where a bot's or a forwarded message has its words."""
    return " ".join(item.get("text") or item.get("fallback") or "" for item in message.get("attachments") or ())
