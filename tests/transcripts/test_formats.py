import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from finds_hf.transcripts import FORMATS

TALK = [("Ann Lee", "Shall we go? It is late."), ("Bo", "Yes: now.")]
ONE, TWO = "00:00:01.000 --> 00:00:02.000", "00:00:02.000 --> 00:00:03.000"
ROWS = [{"speaker": speaker, "text": text} for speaker, text in TALK]
RULE = "=" * 62

KINDS = {
    "two voices in a cue": f"WEBVTT\n\n{ONE}\n<v Ann Lee>Shall we go?\n\n{TWO}\nIt is late. <v Bo>Yes: now.</v>",
    "late note": f"WEBVTT\n\n{ONE}\nAnn Lee: Shall we go?\n\nIt is late.\n\nNOTE\nCy: check\n\n{TWO}\nBo: Yes: now.",
    "srt without blanks": f"1\n{ONE}\n{{\\an8}}<i>Ann Lee: Shall we go?</i>\n2\n{TWO}\nIt is late.\n- Bo: Yes: now.",
    "double spaced srt": f"1\n\n{ONE}\n\nAnn Lee: Shall we go? It is late.\n\n\n\n2\n\n{TWO}\n\nBo: Yes: now.",
    "sbv": "0:00:01.000,0:00:02.000\nAnn Lee: Shall we go? It is late.\n\n0:00:02.000,0:00:03.000\nBo: Yes: now.",
    "older teams": "0:0:0.0 --> 0:0:4.27\nAnn Lee\nShall we go? It is late.\n0:0:5.0 --> 0:0:6.1\nBo\nYes: now.",
    "otter": "Call\nSUMMARY KEYWORDS\ngo, late\n\nAnn Lee  0:01\nShall we go?\n\n0:03\nIt is late.\n\n"
    "Bo  0:05\nYes: now.",
    "folded spaces": "Ann Lee 0:01\nShall we go?\nAnn Lee 0:03\nIt is late.\nBo 0:05\nYes: now.",
    "zoom captions": "[Ann Lee] 10:00:01\nShall we go?\n\n[Ann Lee] 10:00:03\nIt is late.\n\n[Bo] 10:00:05\nYes: now.",
    "zoom chat": "10:00:01 From Ann Lee to Everyone:\n\tShall we go? It is late.\n"
    "10:00:05 From Bo to Everyone:\n\tYes: now.",
    "teams chat": "[10:02 AM] Ann Lee\nShall we go?\nIt is late.\n[10:03 AM] Bo\nYes: now.",
    "dated teams chat": "[3/14/2026 10:02 AM] Ann Lee\nShall we go? It is late.\n[3/14/2026 10:03 AM] Bo\nYes: now.",
    "time after name": "Ann Lee (00:01):\nShall we go? It is late.\n\nBo (00:05):\nYes: now.",
    "meet": "Call - Transcript\nAttendees\nAnn Lee, Bo\nTranscript\nAnn Lee: Shall we go?\n00:05:00\n"
    "Ann Lee: It is late.\n"
    "Bo: Yes: now.\nMeeting ended after 00:06:00 👋\nThis editable transcript was computer generated.",
    "meet in german": "Call\n00:00:00\nAnn Lee: Shall we go? It is late.\nBo: Yes: now.\n"
    "Transkription nach 00:06:00 beendet\nDieses Transkript wurde automatisch erstellt.",
    "title": "Weekly call\nDate: 3 May 2026\nAttendees: Ann Lee, Bo\n\nAnn Lee: Shall we go? It is late.\n"
    "Bo: Yes: now.",
    "fence": "```text\nAnn Lee: Shall we go? It is late.\nBo: Yes: now.\n```\n",
    "discord text": f"{RULE}\nGuild: Club\nChannel: general\n{RULE}\n\n[5/6/2026 6:01 PM] Ann Lee\n"
    "Shall we go?\nIt is late.\n\n"
    f"{{Reactions}}\n👍\n\n[5/6/2026 6:02 PM] Bo (pinned)\nYes: now.\n\n{RULE}\nExported 2 message(s)\n{RULE}",
    "discord csv": 'AuthorID,Author,Date,Content\n"1","Ann Lee","2026","Shall we go? It is late."\n'
    '"2","Bo","2026","Yes: now."',
    "titled table": "Call, 3 May\n\nMESSAGE;Speaker Name\nShall we go?;Ann Lee\nIt is late.;\nYes: now.;Bo\n",
    "job roles": "name\trole\ttext\nAnn Lee\tDeveloper\tShall we go? It is late.\nBo\tSystem\tYes: now.\n",
    "pairs": TALK,
    "lines": [": ".join(pair) for pair in TALK],
    "wrapped": {"model": "x", "messages": [{"role": "system", "content": "Be brief."}, *ROWS]},
    "one dialogue of a data set": {"id": 7, "dialogue": "Ann Lee: Shall we go? It is late.\nBo: Yes: now."},
    "segments": [
        {"start": 0, "end": 1, "speaker": "Ann Lee", "text": " Shall we go?"},
        {"start": 1, "end": 2, "text": "It is late."},
        {"start": 2, "end": 3, "speaker": "Bo", "text": "Yes: now."},
    ],
}


@pytest.mark.parametrize("kind", KINDS)
def test_kind(read, kind):
    assert read(KINDS[kind]) == TALK


@pytest.mark.parametrize(
    "content",
    [
        "Go now.\nRemember the keys.",
        f"1\n{ONE}\nGo now.\n\n2\n{TWO}\nRemember the keys.",
        f"WEBVTT\n\n{ONE}\nGo<00:00:01.5><c> now.</c>\n\n{TWO}\nGo now.\nRemember the keys.",
        "[00:00.000 --> 00:02.000]  Go now.\n[00:02.000 --> 00:04.000]  Remember the keys.",
        "0:00\nGo now.\n0:02\nRemember the keys.",
        "start\tend\ttext\n0\t2\tGo now.\n2\t4\tRemember the keys.",
        {"text": "…", "segments": [{"start": 0, "text": " Go now."}, {"start": 2, "text": " Remember the keys."}]},
        {"transcription": [{"timestamps": {"from": "00:00:00,000"}, "text": " Go now. Remember the keys."}]},
        {"text": "…", "chunks": [{"timestamp": [0, 2], "text": " Go now. Remember the keys."}]},
    ],
    ids=range(9),
)
def test_no_speakers_is_one_unnamed_speaker_and_said(read, content):
    notes = []
    assert read(content, notify=notes.append) == [("", "Go now. Remember the keys.")]
    assert "names no speakers" in notes[0]


@pytest.mark.parametrize(
    "wrapped", ["Come at 9:00", "Room B  9:00", "10:30:00", "name, text", "00:00:00", "1:00 --> 2:00", "Transcript"]
)
def test_one_odd_line_does_not_change_a_plain_chat(read, wrapped):
    assert read(f"Ann: Look\n{wrapped}\nBo: Ok") == [("Ann", " ".join(["Look", *wrapped.split()])), ("Bo", "Ok")]


def test_a_title_is_reported_and_a_sentence_kept(read):
    notes = []
    assert read("Weekly call\nAnn: Hi", notify=notes.append) == [("Ann", "Hi")] and "'Weekly call'" in notes[0]
    assert read("so we left early.\nAnn: Hi")[0] == ("", "so we left early.")


def telegram_chat(name, *senders):
    messages = [{"type": "message", "date": "2026", "from": who, "from_id": id, "text": name} for who, id in senders]
    return {"name": name, "messages": messages}


def chatgpt_chat(title):
    def node(parent, text):
        return {"parent": parent, "message": {"author": {"role": "user"}, "content": {"parts": [text]}}}

    nodes = {"root": {"message": None}, "old": node("root", "edited away"), "new": node("root", title)}
    return {"title": title, "mapping": nodes, "current_node": "new"}


@pytest.mark.parametrize(
    "export",
    [
        {"chats": {"list": [telegram_chat(name, ("user", 1)) for name in ("Book swap", "Choir")]}},
        [chatgpt_chat("Book swap"), chatgpt_chat("Choir")],
        [{"name": name, "chat_messages": [{"sender": "user", "text": name}]} for name in ("Book swap", "Choir")],
        "conversation_id,speaker,text\nBook swap,user,Book swap\nChoir,user,Choir\n",
    ],
    ids=["telegram", "tree", "lists", "table"],
)
def test_several_chats(read, export):
    for chat in (None, "Garden"):
        with pytest.raises(ValueError, match="1 'Book swap', 2 'Choir'.*--chat"):
            read(export, chat=chat)
    assert read(export, chat="choir") == read(export, chat="2") == [("user", "Choir")]
    assert read(export, chat="book") == [("user", "Book swap")]


def test_namesakes_stay_two_people(read):
    chat = telegram_chat("Hi", ("Sam", "user1"), ("Sam", "user2"), (None, "user3"), ("Sam", "user1"))
    assert [speaker for speaker, _ in read(chat)] == ["Sam", "Sam (2)", "user3", "Sam"]


def test_slack_markup_and_bots(read):
    text = "<!here> <#C1|kiln> <@U9|cy> <https://example.com|the plan> &amp;lt;"
    messages = [
        {"type": "message", "ts": "1", "user": "U1", "text": text},
        {"type": "message", "ts": "2", "bot_id": "B1", "username": "CI", "attachments": [{"text": "Build failed"}]},
    ]
    assert read(messages) == [("U1", "@here #kiln @cy the plan &lt;"), ("CI", "Build failed")]


def test_discord_raw_mentions(read):
    ann = {"id": "1", "name": "ann_x", "nickname": "Ann"}
    message = {"type": "Default", "author": ann, "content": "<@!1> <:wave:22>", "mentions": [ann]}
    assert read({"guild": {}, "messages": [message]}) == [("Ann", "@Ann :wave:")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (" \n\n", {}, "is empty"),
        ("WEBVTT\n", {}, "no messages"),
        ("[]", {}, "no messages"),
        ("1/2/26, 10:00 - Ann left", {}, "no messages"),
        ('[{"role": "user", "content": "cut', {}, "not valid JSON"),
        ('{"speaker": "A", "text": "a"}\n{"speaker": \n', {}, "line 2 is not valid JSON"),
        ('{"version": 3}', {}, "keys are.*version"),
        ("speaker,text\nAnn,one, two\n", {}, "line 2 has 3 cells"),
        ("a,b\n1,2\n", {"name": "turns.csv"}, "columns are 'a', 'b'"),
        ("<!DOCTYPE html><p>Ann: Hi", {}, "text or JSON"),
        ("Ann: Hi", {"format": "slack"}, "read as slack"),
        ("Ann: Hi", {"format": "whatsapp"}, "read as whatsapp"),
        ("Ann: Hi", {"format": "pdf"}, "Choose from"),
        pytest.param("[" * 100_000, {}, "nested too deeply", id="nested lists"),
        pytest.param('{"a":' * 100_000, {}, "nested too deeply", id="nested objects"),
    ],
)
def test_refusals(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


KEYS = ["messages", "text", "type", "ts", "user", "guild", "author", "segments", "chats", "list", "role", "content"]
JSON = st.recursive(
    st.sampled_from([None, 1, "message", "A: \x1b[2Jb"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)
LINES = [line for text in KINDS.values() if isinstance(text, str) for line in text.split("\n")] + ["A\x9b: \x07b"]


@settings(
    derandomize=True, max_examples=250, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(JSON | st.lists(st.sampled_from(LINES), max_size=6).map("\n".join), st.none() | st.sampled_from(FORMATS))
def test_anything_gives_printable_turns_or_one_line(read, content, format):
    try:
        turns = read(content, format=format)
    except ValueError as error:
        assert "\n" not in str(error) and "file" in str(error)
    else:
        assert turns and all(text and (speaker + text).isprintable() for speaker, text in turns)
