import csv
import json

import pyarrow
import pyarrow.parquet
import pytest

from finds_hf.tokenization.turns import Turn
from finds_hf.training.data import is_hub_data_set, read_pairs
from finds_hf.training.examples import fingerprint, make_examples


def test_every_format_gives_the_same_pairs(rows, data, write_rows, tmp_path):
    renamed = [{"Text": row["summary"], "what was said": row["dialogue"]} for row in rows]
    (tmp_path / "rows.json").write_text(json.dumps(renamed, indent=1))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(renamed), tmp_path / "rows.parquet")
    with (tmp_path / "rows.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows([renamed[0], *(row.values() for row in renamed)])
    for path in (*tmp_path.iterdir(), write_rows(renamed)):
        assert read_pairs(str(path), "train", "what_was_said", "text") == read_pairs(str(data))


def test_rows_as_exports_leave_them(write_rows):
    rows = [
        {"conversation": "Ann: hi"},
        {"conversation": float("nan"), "summary": float("nan")},
        {"conversation": [{"role": "Ann", "content": "hi"}], "summary": "Ann waves \ud83d"},
    ]
    hi = [Turn("Ann", "hi")]
    assert read_pairs(str(write_rows(rows))) == [(hi, ""), ([], ""), (hi, "Ann waves ")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"dialogue": 7, "summary": "a"}, "rows.jsonl, row 2: A dialogue is"),
        ({"dialogue": "A: a", "summary": ["a", "b"]}, "rows.jsonl, row 2: its summary is of type list"),
        ([1], "rows.jsonl, row 2: expected an object"),
    ],
)
def test_a_bad_row_is_named(rows, write_rows, row, message):
    with pytest.raises(ValueError, match=message):
        read_pairs(str(write_rows([rows[0], row, rows[1]])))


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, b"PAR1 cut off", b"[]"])
def test_a_file_without_rows_is_named(tmp_path, content):
    (tmp_path / "rows").write_bytes(content)
    with pytest.raises(ValueError, match=str(tmp_path)):
        read_pairs(str(tmp_path / "rows"))


def test_hub_ids_are_told_from_paths():
    assert all(map(is_hub_data_set, ["org/set", "org/set.v2:test", "org/set:en:train[:10%]"]))
    assert not any(map(is_hub_data_set, ["data/train.jsonl", "./data/train", "/data/train", "train"]))


def test_stand_ins_reach_the_summary(tokenizer):
    pair = [Turn("SPEAKER_00", "Hi"), Turn("Bo", "Hello")], "SPEAKER_00 greets Bo."
    (example,), _ = make_examples([pair], tokenizer, 256)
    assert example.summary == f"{example.turns[0].speaker} greets Bo." and example.turns[0].speaker.isalpha()


def test_the_fingerprint_that_records_hold_does_not_drift(tokenizer, data):
    assert fingerprint(make_examples(read_pairs(str(data)), tokenizer, 256)[0]) == "920a719bda492f04"
