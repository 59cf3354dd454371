import pytest

from finds_hf.transcripts import read_transcript

STAMPS = [
    *("3/14/26, 9:05\u202fPM", "14.03.2026, 21:05:07", "2026-03-14 21:05", "14-03-2026 21:05", "14/03/2026 à 21:05"),
    *("2026-03-14, 9:05 p.m.", "14/3/26 9:05\u00a0p.\u00a0m.", "14.3.2026 klo 21.05", "14/03/26 21.05.07"),
    *(
        "2026. 3. 14. 오후 9:05",
        "2026년 3월 14일 오후 9:05",
        "2026/3/14 下午9:05",
        "2026-03-14 21 h 05",
        "14. 03. 26 21:05",
    ),
    *("١٤\u200f/٣\u200f/٢٠٢٦، ٩:٠٥ م", "۱۴۰۴/۱۲/۲۳،\u200f ۲۱:۰۵", "१४/३/२६, ९:०५ अपराह्न", "14.03.26 г., 21:05 ч."),
    *(
        "21:05, 14/03/2026",
        "14.03.2026 ÖS 9:05",
        "14/03/26, 9:05 da tarde",
        "14 Mar 2026, 21:05",
        "14.03.26, 9:05 abends",
    ),
]


@pytest.mark.parametrize("opening", ["{} - ", "[{}] ", "\u200f[{}] "])
@pytest.mark.parametrize("stamp", STAMPS)
def test_any_locale(read, stamp, opening):
    start = opening.format(stamp)
    text = f"{start}Ann added Bo\n{start}Ann: Plan - go\nStart: 9:30\n{start}~\u202fBo - work: Ok: fine\n"
    assert read(text) == [("Ann", "Plan - go Start: 9:30"), ("Bo - work", "Ok: fine")]


def test_coloured_lines(read):
    assert read("\x1b[31m1/2/26, 10:00 - Ann: Hi\x1b[0m\n1/2/26, 10:01 - Bo: Yo") == [("Ann", "Hi"), ("Bo", "Yo")]


def test_time_is_as_written(tmp_path):
    (tmp_path / "chat").write_text("01/02/26, 9:05 PM - Ann: Hi")
    assert read_transcript(tmp_path / "chat")[0].time == "01/02/26, 9:05 PM"


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Bo: <Media omitted>", None),
        ("Bo: <Medien ausgeschlossen>", None),
        ("Bo: <Без медиафайлов>", None),
        ("Bo: <Média omis>\nthe new roof", "the new roof"),
        ("Bo: \u200eIMG-20260314-WA0001.jpg (Datei angehängt)\nthe new roof", "the new roof"),
        ("Bo: plan.pdf (file attached)", None),
        ("Bo: This message was deleted", None),
        ("Bo: Se eliminó este mensaje.", None),
        ("Bo: null", None),
        ("Bo:", None),
        ("Bo: At six <This message was edited>", "At six"),
        ("Bo: <3 you >", "<3 you >"),
        ("Bo: <div>", "<div>"),
        ("Bo: see example.com (the new one)", "see example.com (the new one)"),
        ("Bo: look\n[1/1/26, 10:00:00] Cy: pasted", "look [1/1/26, 10:00:00] Cy: pasted"),
        ("Ann hat den Gruppennamen von „A“ zu „A: B“ geändert", None),
        ("Ann heeft het onderwerp gewijzigd naar: Tuin", None),
        ("You changed the group description to: Garden", None),
    ],
)
def test_android_placeholders_and_notices(read, message, kept):
    assert read(f"1/2/26, 10:00 - Ann: Hi\n1/2/26, 10:01 - {message}\n")[1:] == ([("Bo", kept)] if kept else [])


@pytest.mark.parametrize(
    ("mark", "text", "kept"),
    [
        ("\u200e", "\u200eimage omitted", None),
        ("\u200e", "\u200e<attached: 00000012-PHOTO-2026-03-14-21-05-07.jpg>", None),
        ("\u200e", "plan.pdf • \u200e3 pages \u200edocument omitted", None),
        ("\u200e", "the new roof \u200eBild weggelassen", "the new roof"),
        ("\u200e", "the new roof \u200e<Anhang: 00000012-PHOTO.jpg>", "the new roof"),
        ("", "\u200eThis message was deleted.", None),
        ("", "At six \u200e<This message was edited>", "At six"),
        ("", "\u200ePOLL:\nWhen?\n\u200eOPTION: Six (2 votes)", "POLL: When? OPTION: Six (2 votes)"),
        ("", "ask \u200eCy", "ask Cy"),
    ],
)
def test_ios_placeholders(read, mark, text, kept):
    chat = f"[1/2/26, 10:00:00] Ann: Hi\n{mark}[1/2/26, 10:01:00] Bo: {text}\n"
    assert read(chat)[1:] == ([("Bo", kept)] if kept else [])


@pytest.mark.parametrize("name", ["Ann from work", 'Bob "Bobby" Ray', "Seán O’Dwyer", "James' mum from the club", "~"])
def test_odd_names_are_not_notices(read, name):
    assert read(f"1/2/26, 10:00 - Ann: Hi\n1/2/26, 10:01 - {name}: Yo")[1] == (name, "Yo")


def test_a_message_quoted_in_a_plain_chat_does_not_make_it_whatsapp(read):
    assert [name for name, _ in read("Ann: look\n[1/2/26, 10:00] Cy: hi\nBo: ha\nAnn: yes")] == [
        "Ann",
        "Cy",
        "Bo",
        "Ann",
    ]
