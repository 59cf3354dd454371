import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

from finds_hf import FinDSConfig
from finds_hf.hub.card import read_template, render_card

ROOT = Path(__file__).parents[2]


@pytest.fixture
def record(adapter):
    return json.loads((adapter / "training_run.json").read_text())


def card_of(record, name="org/model", lexicon="tests"):
    return ModelCard(render_card(name, FinDSConfig(), lexicon, record))


def scores(card):
    return [(each.dataset_name, each.dataset_split, each.metric_value) for each in card.data.eval_results or ()]


def test_an_exports_card_has_its_data_settings_scores_and_terms(exported):
    card = ModelCard.load(exported / "README.md")
    assert scores(card) == [("ChatSum", "test", value) for value in (51.23, 26.5, 42.0)]
    assert (card.data.model_name, card.data.pipeline_tag, card.data.base_model) == ("my-finds", "summarization", None)
    for line in (
        "# my-finds",
        "| Window | 256 tokens |",
        "| 1 | chats.jsonl (4) | LoRA of rank 2 | 3 | 4 |",
        "| ChatSum | test | 51.23 | 26.50 | 42.00 |",
        "| ChatSum | Its makers, 2020 | CC BY-NC-SA 4.0 |",
        "non-commercial",
        "## Limits",
        'AutoModelForSeq2SeqLM.from_pretrained("my-finds", trust_remote_code=True)',
    ):
        assert line in card.text


def test_nothing_about_the_default_model_stays_in_anothers_card():
    card = card_of({}).content
    for word in ("SAMSum", "bart-large", "default model", "| ROUGE-1", "non-commercial"):
        assert word in read_template() and word not in card
    assert "model-index" not in card and "ConceptNet" not in card


def test_scores_are_the_last_stages_alone(record):
    del record["results"]
    evaluation = {"name": "org/chats:dev", "on_hub": True, "usable": 90}
    scored = record["stages"][0] | {
        "evaluation": evaluation | {"scores": {"rouge1": 3.0, "rouge2": 1.0, "rougeL": 2.0}}
    }
    card = card_of(record | {"stages": [*record["stages"], scored]})
    assert scores(card) == [("org/chats", "dev", value) for value in (3.0, 1.0, 2.0)]
    assert "These 90 dialogues also chose the checkpoint" in card.text
    assert scores(card_of(record | {"stages": [scored, *record["stages"]]})) == []


def test_hub_sources_are_linked_in_the_metadata(record):
    record["stages"][0]["data"].append({"name": "org/chats:train[:9]", "on_hub": True, "taken": 9})
    data = card_of(record | {"base_model": "facebook/bart-base"}).data
    assert (data.base_model, data.datasets) == ("facebook/bart-base", ["org/chats"])


def test_a_conceptnet_lexicon_brings_its_licence():
    assert "conceptnet.io | CC BY-SA 4.0 |" in card_of({}, lexicon="ConceptNet (dump.csv.gz)").text


@pytest.mark.parametrize(
    "name", ["a|b_c_*d*", "<b>x", "[a](b)", 'say "hi"\n```\n---\n# no', "C:\\new\\1", "чаты &amp;"]
)
def test_a_users_names_stay_text(record, name):
    def read(text):
        record["stages"][0]["data"][0]["name"] = record["results"][0]["dataset"] = text
        card = card_of(record, text, text)
        assert card.data.model_name == text
        return MarkdownIt().enable("table").parse(card.text)

    def kinds(tokens):
        return [(token.type, [child.type for child in token.children or ()]) for token in tokens]

    tokens = read(name)
    assert kinds(tokens) == kinds(read("plain"))
    assert " ".join(name.split()) in [child.content for token in tokens for child in token.children or ()]
    for token in tokens:
        if token.type == "fence":
            assert name in compile(token.content, "card", "exec").co_consts


@pytest.mark.slow
def test_a_wheel_built_from_the_source_distribution_carries_the_card(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("*.egg-info", "__pycache__"))
    for path in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(path, tmp_path)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert wheel.read("finds_hf/hub/model_card.md") == (ROOT / "model_card.md").read_bytes()
