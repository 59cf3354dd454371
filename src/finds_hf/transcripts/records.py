"""Turns as records with named fields: role/content message lists, and CSV, JSON and JSONL tables."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from finds_hf.tables import HEAD_LINES, Header, delimited_rows, find_column, find_header
from finds_hf.tokenization.dialogues import as_turns
from finds_hf.tokenization.turn_lines import join_lines
from finds_hf.tokenization.turn_records import fields_of, turn_of
from finds_hf.tokenization.turns import Turn
from finds_hf.transcripts.document import Document, first_record

_TURN_LISTS = ("messages", "chat_messages", "conversation", "conversations", "turns", "transcript", "chat", "contents")
_WHOLE_DIALOGUE = (*_TURN_LISTS, "dialogue", "dialog", "mapping", "utterances", "data", "rows", "records", "items")
_CHAT_COLUMNS = ("conversation_id", "dialogue_id", "dialog_id", "chat_id", "meeting_id")


def read_json(document: Document) -> list[Turn]:
    if document.json is None:
        raise document.error("it is not JSON. Leave out --format to have the format recognised.")
    return _read_records(document, document.json if isinstance(document.json, list) else [document.json])


def is_table(document: Document) -> bool:
    if not (header := _header(document)) or len(header.columns) < 2 or any(": " in name for name in header.columns):
        return False
    fields = fields_of(tuple(header.columns))
    if fields.text and (fields.speaker or fields.time):
        first_row = next(filter(str.strip, islice(document.lines(), header.line_count, None)), header.separator)
        return header.separator in first_row or not document.names_speaker(1)
    named_so = document.name.lower().endswith((".csv", ".tsv"))
    return named_so and (bool(fields.text) or not document.names_speaker(1))


def read_table(document: Document) -> list[Turn]:
    header = _header(document)
    if not header or not fields_of(tuple(header.columns)).text:
        found = ", ".join(repr(name[:40]) for name in header.columns[:12]) if header else "none"
        raise document.error(f"no column holds the text; the columns are {found}. Head two of them speaker and text.")
    return _read_records(document, document.checked(delimited_rows(_ended_lines(document), header)))


def _header(document: Document) -> Header | None:
    return find_header([line[:10_000] for line in islice(_ended_lines(document), HEAD_LINES)])


def _ended_lines(document: Document) -> Iterator[str]:
    return (line + "\n" for line in document.lines())


def _read_records(document: Document, records: Iterable[Any]) -> list[Turn]:
    """Records are each a whole dialogue, or each a turn, perhaps of several dialogues."""
    records = iter(records)
    opening = list(islice(records, 1))
    first = first_record(opening)
    records = chain(opening, records)
    if opening and isinstance(opening[0], str):
        return as_turns("\n".join(records))
    if key := _dialogue_key(first):
        chats = list(records)
        names = [chat.get("title") or chat.get("name") or chat.get("id") or "unnamed" for chat in chats]
        chat = chats[document.choose_chat(names)]
        dialogue = _shown_branch(chat) if key == "mapping" else chat[key]
        return _turns(document, dialogue) if first_record(dialogue) else as_turns(dialogue)
    if key := find_column(list(first), _CHAT_COLUMNS):
        groups: dict[str, list[Any]] = {}
        for record in records:
            groups.setdefault(str(record.get(key)), []).append(record)
        records = iter(list(groups.values())[document.choose_chat(list(groups))])
    return _turns(document, records)


def _dialogue_key(record: dict[str, Any]) -> str | None:
    keys = [key for name in _WHOLE_DIALOGUE if (key := find_column(list(record), [name]))]
    fields = fields_of(tuple(record))
    if nested := [key for key in keys if first_record(record[key]) or key == "mapping"]:
        return None if fields.speaker and fields.text and fields.text[0] not in nested else nested[0]
    texts = [key for key in keys if isinstance(record[key], str | list) and (not fields.text or key == fields.text[0])]
    return texts[0] if texts and not fields.speaker else None


def _turns(document: Document, records: Iterable[Any]) -> list[Turn]:
    def each() -> Iterator[Turn]:
        for number, record in enumerate(records, 1):
            try:
                turn = turn_of(record)
            except ValueError as error:
                raise document.error(f"record {number} {error} Each needs a speaker and a text.") from None
            if turn:
                yield turn

    return join_lines(each())


def _shown_branch(chat: dict[str, Any]) -> list[dict[str, Any]]:
    """ChatGPT exports a tree of edits; the conversation is the path from its current node to the root."""
    messages, nodes, node_id = [], dict(chat["mapping"]), chat["current_node"]
    while node := nodes.pop(node_id, None):
        if message := node.get("message"):
            role, parts = message["author"]["role"], message["content"].get("parts")
            messages.append({"role": role, "content": parts, "time": message.get("create_time")})
        node_id = node.get("parent")
    return messages[::-1]
