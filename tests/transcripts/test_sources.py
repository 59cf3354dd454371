import json
import zipfile

import pytest

from finds_hf.transcripts import read_transcript, sources

CHAT = "[1/2/26, 10:00:00] Ann: Hi\n"


def day(text):
    return json.dumps([{"type": "message", "ts": "1.0", "user": "U1", "text": text}])


SLACK = {
    "users.json": json.dumps([{"id": "U1", "name": "ann", "profile": {"display_name": "", "real_name": "Ann Lee"}}]),
    "channels.json": "[]",
    "kiln/2026-03-02.json": day("second <@U1>"),
    "kiln/2026-03-01.json": day("first"),
    "random/2026-03-01.json": day("other"),
}
KILN = [("Ann Lee", "first", "1.0"), ("Ann Lee", "second @Ann Lee", "1.0")]


def as_folder(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    return path


def as_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.fixture(params=[as_folder, as_zip])
def pack(request, tmp_path):
    return lambda files: request.param(tmp_path / "export", files)


def test_slack_export(pack):
    export = pack(SLACK)
    with pytest.raises(ValueError, match="2 chats: 1 'kiln', 2 'random'"):
        read_transcript(export)
    assert read_transcript(export, chat="#kiln") == KILN


def test_a_slack_channel_or_day_finds_its_users(tmp_path):
    as_folder(tmp_path, SLACK)
    assert read_transcript(tmp_path / "kiln") == KILN
    assert read_transcript(tmp_path / "kiln/2026-03-01.json") == KILN[:1]


def test_whatsapp_export_with_attachments(pack, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 100)
    export = pack({"_chat.txt": CHAT, "photo.jpg": "x" * 200, "list.txt": "eggs", "__MACOSX/._chat.txt": "x"})
    assert read_transcript(export)[0].text == "Hi"


def test_several_files_need_a_choice(pack):
    export = pack({"monday.txt": "Ann: one", "friday.txt": "Ann: two"})
    with pytest.raises(ValueError, match="'friday.txt', 2 'monday.txt'"):
        read_transcript(export)
    assert read_transcript(export, chat="monday")[0].text == "one"


def test_no_transcript_inside(pack):
    with pytest.raises(ValueError, match="holds no transcript"):
        read_transcript(pack({"photo.jpg": "x"}))


def test_the_limit_is_on_unpacked_size(pack, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="too large"):
        read_transcript(pack({"_chat.txt": CHAT * 100}))


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(ValueError, match="200 MB"):
        read_transcript(tmp_path / "huge")


def test_half_a_zip(tmp_path):
    path = as_zip(tmp_path / "export", {"_chat.txt": CHAT})
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(ValueError, match="zip is damaged"):
        read_transcript(path)


def test_word_document(tmp_path):
    paragraph = (
        "<w:p><w:r><w:t>{}   </w:t><w:t>0:03</w:t><w:br/><w:t>R&amp;D</w:t></w:r><wp:posOffset>5</wp:posOffset></w:p>"
    )
    body = f"<w:document>{paragraph.format('Ann')}{paragraph.format('Bo')}</w:document>"
    path = as_zip(tmp_path / "call.docx", {"word/document.xml": body})
    assert read_transcript(path) == read_transcript(tmp_path) == [("Ann", "R&D", "0:03"), ("Bo", "R&D", "0:03")]
