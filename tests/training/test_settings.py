import tomllib
from pathlib import Path

import pytest

from finds_hf.training.settings import TrainingSettings


def test_the_paper_preset_holds_its_section_4_1():
    paper = TrainingSettings.from_preset("paper", data=["x"])
    assert (paper.learning_rate, paper.batch_size, paper.max_length, paper.epochs) == (3e-5, 4, 512, 15)
    assert (paper.fusion, paper.scl_weight, paper.lora_rank) == ("paper", None, None)


def test_options_override_a_preset_and_its_revision_goes_with_its_model(tmp_path):
    preset = tmp_path / "preset.toml"
    preset.write_bytes('\ufeffdata = "x"\r\nmodel = "org/a"\r\nrevision = "v1"\r\nbatch-size = 2\r\n'.encode())
    assert TrainingSettings.from_preset(str(preset), seed=3) == TrainingSettings(
        data=("x",), model="org/a", revision="v1", batch_size=2, seed=3
    )
    assert TrainingSettings.from_preset(str(preset), model="org/a").revision == "v1"
    assert TrainingSettings.from_preset(str(preset), model="org/b").revision is None


@pytest.mark.parametrize(
    "recipe", sorted(Path(__file__).parents[2].glob("recipes/*/stage-*.toml")), ids=lambda path: path.name
)
def test_the_recipes_name_only_known_settings(recipe):
    rows = tomllib.loads(recipe.read_text())["rows"]
    assert TrainingSettings.from_preset(str(recipe), data=["x"] * len(rows), eval_data="y").rows == tuple(rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("data = []", "nothing to train on"),
        ("epoch = 3", "unknown settings: epoch"),
        ("epochs = ", "not valid TOML"),
        ('epochs = "3"', "--epochs cannot be '3'"),
        ("epochs = true", "--epochs cannot be True"),
        ("epochs = inf", "positive number"),
        ("epochs = nan", "positive number"),
        ("learning_rate = 0", "positive number"),
        ("batch_size = [4]", "--batch-size cannot be"),
        ("truncate = 1", "of type bool"),
        ('fusion = "sum"', "Choose from gated, paper"),
        ("rows = [1, 2]", "one number for each"),
        ("patience = 2", "Give --eval-data"),
        ("eval_rows = 2", "Give --eval-data"),
        ('revision = "v1"', "Give its id as --model"),
        ("warmup = 100", "below 1"),
        ("seed = 4294967296", "--seed below"),
    ],
)
def test_bad_settings_name_the_remedy(tmp_path, text, message):
    (tmp_path / "preset.toml").write_text(text if text.startswith("data") else f'data = "x"\n{text}')
    with pytest.raises(ValueError, match=message):
        TrainingSettings.from_preset(str(tmp_path / "preset.toml"))
