import json

import pytest

from finds_hf.evaluation.examples import read_data
from finds_hf.evaluation.predictions import read_predictions, write_predictions

ROWS = [{"id": number, "dialogue": "Ann: hi\nBob: hello", "summary": f"Summary {number}."} for number in (7, 8, 9)]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.jsonl"):
        (tmp_path / name).write_bytes(text.encode())
        return str(tmp_path / name)

    return save


@pytest.mark.parametrize(
    ("name", "text", "summaries"),
    [
        ("p.txt", "a\nb\nc", ["a", "b", "c"]),
        ("p.txt", "\ufeffa \r\nb\r\nc\r\n\r\n\r\n", ["a", "b", "c"]),
        ("p.txt", "\na\n\nb\n\nc\n", ["a", "b", "c"]),
        ("p.txt", "a\n\nc\n\n", ["a", "", "c"]),
        ("p.txt", "\nb\n\n", ["", "b", ""]),
        ("p.hypo", 'a\u2028a\n"b", b\n[c]\n', ["a a", '"b", b', "[c]"]),
        ("p.json", '["a", "b\\nb", "c"]', ["a", "b b", "c"]),
        ("p.csv", "id;Prediction\n9.0;c\n8.0;b\n7;a\n", ["a", "b", "c"]),
        ("p.txt", jsonl({"summary": "reference", "prediction": text} for text in "abc"), ["a", "b", "c"]),
        ("p.jsonl", jsonl({"id": id_, "summary": id_} for id_ in "98765"), ["7", "8", "9"]),
        ("p.jsonl", jsonl([{"id": 7, "error": "empty"}, *ROWS[1:]]), ["", "Summary 8.", "Summary 9."]),
    ],
)
def test_predictions_line_up_with_the_data(saved, name, text, summaries):
    assert read_predictions(saved(text, name), read_data(saved(jsonl(ROWS)))) == summaries


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a\nb\n", "2 summaries and the data has 3 rows"),
        ("Predictions\na\nb\nc\n", "4 summaries and the data has 3 rows"),
        (jsonl(ROWS[1:]), "no summary for 1 of the data's ids, the first being '7'"),
        (jsonl([*ROWS, ROWS[0]]), "repeated ids"),
        (jsonl({"guess": text} for text in "abc"), "--prediction-column"),
        (jsonl({"summary": [text]} for text in "abc"), "summary 1 is not text"),
        ('["a", "b"', "not valid JSON"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_predictions(saved(text, "p.txt"), read_data(saved(jsonl(ROWS))))


@pytest.mark.parametrize("text", ["a\nb\n", "a\nb\nc\n"])
def test_a_limit_takes_a_short_file_or_a_whole_one(saved, text):
    assert read_predictions(saved(text, "p.txt"), read_data(saved(jsonl(ROWS)), limit=2)) == ["a", "b"]


@pytest.mark.parametrize("empty", [{"summary": " "}, {"summary": None}, {"summary": []}, {"dialogue": ""}])
@pytest.mark.parametrize("ids", [{}, {"id": None}])
def test_an_empty_row_is_left_out_without_shifting_the_rest(saved, tmp_path, empty, ids):
    data = read_data(saved(jsonl(row | ids for row in [ROWS[0], ROWS[1] | empty, ROWS[2]])))
    assert data.left_out == [2]
    assert read_predictions(saved("a\nb\nc\n", "p.txt"), data) == ["a", "c"]
    write_predictions(tmp_path / "kept.jsonl", data, ["Zoë\u2028left", "c"])
    assert read_predictions(tmp_path / "kept.jsonl", data) == ["Zoë left", "c"]


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ({"summary": ["a", "b"]}, []),
        ({"summary1": "a", "topic1": "c", "summary2": "b", "summary3": ""}, []),
        ({"Summary": "a", "Summary 2": "b"}, []),
        ({"summary": "c", "first": "a", "second": "b"}, ["first", "second"]),
    ],
)
def test_several_references(saved, row, columns):
    assert read_data(saved(jsonl([row, row])), summary_columns=columns).examples[0].references == ["a", "b"]


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({"dialogue": "Ann: hi"}, {}, "--summary-column"),
        ({"summary": "a"}, {"needs_dialogues": True}, "--dialogue-column"),
        ({"summary": ""}, {}, "no row with both"),
        ({"summary": {"text": "a"}}, {}, "row 1: a summary is not text"),
        ({"summary": "a", "dialogue": 5}, {}, "row 1"),
        ({"summary": "a", "dialogue": [{"who": "Ann"}]}, {}, "row 1"),
        ({"summary": "a"}, {"limit": 0}, "--limit"),
    ],
)
def test_unusable_data_is_refused(saved, row, options, message):
    with pytest.raises(ValueError, match=message):
        read_data(saved(jsonl([row, row])), **options)
