import gc
import json

import pytest

from finds_hf.cli import main


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("finds_hf.cli.train.keep_freed_memory", lambda: None)  # It would outlast the test.


@pytest.fixture(autouse=True)
def _quick_collections():
    """The Trainer collects garbage in every run, and walking all of Transformers takes longer than the run."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(scope="session")
def rows(chats, summaries):
    """Eleven rows of unlike lengths, so that an epoch's last step is a short one."""
    return [
        {"dialogue": chats[n % 4] + "\nZoe: See you." * (n // 4), "summary": summaries[n % 4] + " Zoe too." * (n // 4)}
        for n in range(11)
    ]


@pytest.fixture(scope="session")
def write_rows(tmp_path_factory):
    def write(rows):
        path = tmp_path_factory.mktemp("data") / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture(scope="session")
def data(rows, write_rows):
    return write_rows(rows)


@pytest.fixture(scope="session")
def eval_data(chats, summaries, write_rows):
    return write_rows([{"dialogue": chats[n] + "\nZoe: Bye", "summary": summaries[n]} for n in range(3)])


@pytest.fixture
def command(data, bart_dir):
    """The arguments of a small, exact run. Later options win."""

    def arguments(output, *options, model=bart_dir):
        usual = ["--data", data, "--epochs", 1, "--batch-size", 4, "--precision", "fp32", "--dropout", 0]
        return list(map(str, ["train", "--output", output, *usual, *(["--model", model] if model else []), *options]))

    return arguments


@pytest.fixture
def finds_train(command, tmp_path):
    def run(name, *options, **model):
        assert main(command(tmp_path / name, *options, **model)) == 0
        return tmp_path / name

    return run


@pytest.fixture
def refusal(command, tmp_path, capsys):
    """The one line with which a run is refused."""

    def run(name, *options, **model):
        capsys.readouterr()
        assert main(command(tmp_path / name, *options, **model)) == 1
        out, err = capsys.readouterr()
        assert not out and err.splitlines()[-1].startswith("finds: error: ")
        return err.splitlines()[-1]

    return run


@pytest.fixture(scope="session")
def stage():
    return lambda folder: json.loads((folder / "training_run.json").read_text())["stages"][-1]


@pytest.fixture(scope="session")
def weights():
    from safetensors.torch import load_file

    return lambda folder: load_file(next(folder.glob("*model.safetensors")))


@pytest.fixture(scope="session")
def assert_same_run(stage, weights):
    import torch

    def check(one, other, tolerance=0.0):
        assert stage(one)["losses"] and stage(one)["steps"] == stage(other)["steps"]
        for left, right in zip(stage(one)["losses"], stage(other)["losses"], strict=True):
            assert left == pytest.approx(right, abs=10 * tolerance)
        # A key's bias has no gradient but rounding, which Adam blows up.
        left, right = ({k: w for k, w in weights(each).items() if "k_proj.bias" not in k} for each in (one, other))
        torch.testing.assert_close(left, right, atol=tolerance, rtol=0)

    return check
