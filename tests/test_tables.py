import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finds_hf.tables import delimited_rows, find_header, pick_column, read_numbered_rows, read_rows

ROWS = [
    {"id": "1", "dialogue": 'Zoë: Is the café open, or "closed"?\nAnn: Open; come at 9', "summary": "It is open."},
    {"id": "2", "dialogue": "Bo: Tea?\nCy: Yes, please", "summary": "Cy wants tea."},
]


def as_csv(rows, separator=","):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=separator, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
TEXTS = {
    "csv": as_csv(ROWS),
    "tabs": as_csv(ROWS, "\t"),
    "semicolons": "sep=;\n" + as_csv(ROWS, ";"),
    "title": "Chats, spring\n\n" + as_csv(ROWS),
    "padded title": "Chats,,\nExported,today,Ann\n,,\n" + as_csv(ROWS) + ",,\n\n",
    "jsonl": JSONL + "\n",
    "json": json.dumps(ROWS),
    "comment": "// exported today\n" + json.dumps(ROWS),
    "titled jsonl": "Chats, spring\n" + JSONL,
    "indented": json.dumps(ROWS, indent=1),
    "wrapped": json.dumps({"version": 1, "data": ROWS}),
    "pandas": json.dumps({key: {str(i): row[key] for i, row in enumerate(ROWS)} for key in ROWS[0]}),
}


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8", newline="\n"):
        (tmp_path / "data").write_text(text, encoding, newline=newline)
        return tmp_path / "data"

    return save


@pytest.mark.parametrize("saved_as", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
@pytest.mark.parametrize("kind", TEXTS)
def test_every_way_of_saving_reads_the_same(save, kind, saved_as):
    assert list(read_rows(save(TEXTS[kind], *saved_as))) == ROWS


def test_parquet(tmp_path):
    import pyarrow.parquet

    path = tmp_path / "data"
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), path)
    assert list(read_rows(path)) == ROWS
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(ValueError, match="damaged Parquet"):
        list(read_rows(path))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('dialogue\n"A: hi, you\nB: hello; there"\n', [{"dialogue": "A: hi, you\nB: hello; there"}]),
        ("Our chats\n\nchat;gist\na, b;c\nd;e, f\n", [{"chat": "a, b", "gist": "c"}, {"chat": "d", "gist": "e, f"}]),
        (",chat,gist\n0,a,b\n", [{"": "0", "chat": "a", "gist": "b"}]),
        ("text,text\na , b \n", [{"text": "a", "text.1": "b"}]),
        ('speaker\ttext\nA\t"Soon" is no date\n', [{"speaker": "A", "text": '"Soon" is no date'}]),
        ('{"dialogue": [{"speaker": "A"}]}\n', [{"dialogue": [{"speaker": "A"}]}]),
        pytest.param(f"id,text\n1,{'a' * 200_000}\n", [{"id": "1", "text": "a" * 200_000}], id="huge cell"),
    ],
)
def test_shapes(save, text, rows):
    assert list(read_rows(save(text))) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"id": "1"}\n{"id": \n{"id": "3"}\n', "line 2 is not valid JSON"),
        ('{"id": "1"}\n' + "[" * 5000 + '\n{"id": "3"}\n', "nested too deeply"),
        ('[{"id": "1"}, 2, {"id": "3"}]', "found int"),
        ("id,text\n1,a\n2,b,c\n3,d\n", "line 3 has 3 cells"),
        ('id,text\n1,a\n2,"b\n3,d\n', "line 3 opens a quotation mark"),
    ],
    ids=range(5),
)
def test_a_bad_row_costs_only_itself(save, text, cause):
    bad = []
    rows = read_numbered_rows(save(text), lambda *report: bad.append(report))
    assert [(number, row["id"]) for number, row in rows] == [(1, "1"), (3, "3")]
    assert len(bad) == 1 and bad[0][0] == 2 and cause in bad[0][1]
    with pytest.raises(ValueError, match=f"row 2: .*{cause}"):
        list(read_rows(save(text)))


@pytest.mark.parametrize("text", ["", "\n\n", "[]", "id,dialogue\n"])
def test_no_rows_is_an_error(save, text):
    with pytest.raises(ValueError, match="has no rows"):
        list(read_rows(save(text)))


def test_pick_column():
    columns = ["ID", "Gold Summary", "Dialogue"]
    assert pick_column(columns, None, ["text", "dialogue"], "--column") == "Dialogue"
    assert pick_column(columns, "gold_summary", ["dialogue"], "--column") == "Gold Summary"
    with pytest.raises(ValueError, match="'chat'.*'ID', 'Gold Summary', 'Dialogue'.*--column"):
        pick_column(columns, "chat", ["dialogue"], "--column")


CELL = st.text('ab ,;|\t"\n', max_size=12).map(lambda text: f"x{text}x")


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.fixed_dictionaries({"chat": CELL, "gist": CELL}), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_csv_writes_comes_back(rows, separator):
    lines = list(io.StringIO(as_csv(rows, separator)))
    assert list(delimited_rows(lines, find_header(lines))) == rows
