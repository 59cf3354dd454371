"""`finds summarize --dataset` in one process."""

import datetime
import json
import tracemalloc

import pyarrow
import pyarrow.parquet
import pytest

from finds_hf import Summarizer
from finds_hf.bulk import run
from finds_hf.bulk.rows import DataSet, InputRow, rounds
from finds_hf.cli import main
from finds_hf.locks import sole_writer


@pytest.fixture
def data(tmp_path, chats):
    path = tmp_path / "data.jsonl"
    path.write_text("".join(json.dumps({"id": f"00{9 - n}", "dialogue": chats[n % 4]}) + "\n" for n in range(7)))
    return path


@pytest.fixture
def output(tmp_path):
    return tmp_path / "new" / "out.jsonl"


@pytest.fixture
def finds(data, output, model, tokenizer, capsys, monkeypatch):
    monkeypatch.setitem(run.ROUND_ROWS, "cpu", 3)
    monkeypatch.setattr("finds_hf.cli.dataset.load_summarizer", lambda *_: Summarizer(model.eval(), tokenizer, True))

    def call(*options):
        code = main(["summarize", "--dataset", str(data), "--output", str(output), *map(str, options)])
        out, err = capsys.readouterr()
        assert out == ""
        return code, err

    return call


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch summarized. The second is interrupted."""
    sizes, real = [], Summarizer.summarize_plans

    def counted(self, plans, **options):
        sizes.append(len(plans))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        return real(self, plans, **options)

    monkeypatch.setattr(Summarizer, "summarize_plans", counted)
    return sizes


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_ids_and_order_are_kept(finds, output, summaries):
    assert finds() == (0, f"finds: Summarized 7 of 7 rows into {output}.\n")
    assert [(line["row"], line["id"], line["summary"]) for line in lines(output)] == [
        (n + 1, f"00{9 - n}", summaries[n % 4]) for n in range(7)
    ]
    assert list(output.parent.iterdir()) == [output]


def test_parquet_with_its_own_columns(finds, data, output, summaries):
    turns = [{"speaker": "Nina", "text": "The release moves to March 24."}]
    turns += [{"speaker": "Raj", "text": "I will tell the sales team today."}]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([{"day": datetime.date(2020, 1, 2), "log": turns}]), data)
    assert "the columns are 'day', 'log'. Choose one with --dialogue-column" in finds()[1]
    assert finds("--dialogue-column", "log", "--id-column", "day")[0] == 0
    assert [(line["id"], line["summary"]) for line in lines(output)] == [("2020-01-02", summaries[3])]


def test_bad_rows_keep_their_place_and_lose_no_other(finds, data, output, summaries):
    good = data.read_text().splitlines()
    bad = ['{"id": "a", "dialogue": ""}', '{"id": "b", "dialogue": 7}', '{"id": NaN}', '{"id": "cut']
    data.write_text("\n".join([bad[2], good[0], bad[3], bad[0], good[1], bad[1], bad[3]]))
    code, err = finds()
    assert [line["summary"] for line in lines(output)] == [None, summaries[0], None, None, summaries[1], None, None]
    assert [line["id"] for line in lines(output)] == [None, "009", None, "a", "008", "b", None]
    assert all(f"row {line['row']}: {line['error']}" in err for line in lines(output) if not line["summary"])
    assert code == 1 and "Summarized 2 of 7 rows" in err


def test_a_row_that_the_model_refuses_loses_no_other(finds, output, monkeypatch):
    real = Summarizer.summarize_plans

    def fussy(self, plans, **options):
        if any(plan.turns[0].speaker == "Kim" for plan in plans):
            raise ValueError("Not this one.")
        return real(self, plans, **options)

    monkeypatch.setattr(Summarizer, "summarize_plans", fussy)
    assert finds()[0] == 1
    assert [line["row"] for line in lines(output) if not line["summary"]] == [2, 6]


@pytest.mark.parametrize("cut", [0, 1, 30])
def test_a_rerun_resumes_after_the_last_whole_line(finds, output, batches, cut):
    assert finds()[0] == 130
    output.write_bytes(output.read_bytes()[: -cut or None])
    code, err = finds()
    assert code == 0 and f"Resuming after row {3 - bool(cut)} of 7" in err and sum(batches[2:]) == 4 + bool(cut)
    resumed = output.read_bytes()
    assert finds("--overwrite")[0] == 0 and output.read_bytes() == resumed


def test_only_the_same_job_resumes(finds, data, output, batches):
    finds()
    begun = output.read_bytes()
    assert "was begun with other" in finds("--length", "long")[1] and "was begun" in finds("--model", "other")[1]
    output.write_bytes(begun.split(b"\n", 1)[1])
    assert "line 1, has changed" in finds()[1]
    output.write_bytes(begun)
    data.write_text(data.read_text().replace("Sure", "No"))
    assert "was begun with other" in finds()[1] and output.read_bytes() == begun


def test_nothing_is_written_over_unasked(finds, data, output):
    output.parent.mkdir()
    output.write_text("mine")
    assert finds() == (1, f"finds: error: {output} already exists. Choose another --output, or pass --overwrite.\n")
    assert "is the data set itself" in finds("--output", data, "--overwrite")[1]
    assert "is not a file" in finds("--output", output.parent, "--overwrite")[1]
    assert "No column is named 'key'" in finds("--id-column", "key", "--overwrite")[1]
    with sole_writer(output):
        assert "Another run is writing" in finds("--overwrite")[1]
    assert output.read_text() == "mine" and len(lines(data)) == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--dataset", "x.jsonl"], "Give --output"),
        (["chat.txt", "--output", "out.jsonl"], "--output goes with --dataset"),
        (["chat.txt", "--dataset", "x.jsonl", "--output", "out.jsonl"], "FILE does not go with"),
        (["--speaker", "A=B", "--dataset", "x.jsonl", "--output", "out.jsonl"], "--speaker does not go with"),
        (["--dataset", "x.jsonl", "--output", "out.jsonl"], "x.jsonl: No such file"),
        (["--dataset", "-", "--output", "out.jsonl"], "Give a saved file"),
    ],
)
def test_bad_arguments_are_one_line(arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["summarize", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not list(tmp_path.iterdir())


def test_long_rows_make_short_rounds():
    rows = [InputRow({}, "A: a" * size) for size in (1, 1, 1, 1, 9000, 1)]
    assert [len(each) for each in rounds(rows, 4)] == [4, 1, 1]


def test_memory_does_not_grow_with_the_data(tmp_path):
    def peak(count):
        table = pyarrow.table({"dialogue": [f"Ann: {n} " + "word " * 100 for n in range(count)]})
        pyarrow.parquet.write_table(table, tmp_path / "data")
        tracemalloc.start()
        data = DataSet.open(str(tmp_path / "data"))
        assert data.survey()[0] == sum(map(len, rounds(data, 128))) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(6000) < 1.5 * peak(600)
