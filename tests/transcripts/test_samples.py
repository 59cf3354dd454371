"""Files as applications write them, with invented people; each has its model-labelled reading beside it."""

import json
from pathlib import Path

import pytest

from finds_hf.transcripts import read_transcript

SAMPLES = sorted(path for path in Path(__file__).with_name("samples").glob("[a-z]*") if ".expected" not in path.name)
FORMAT_OF = {"whisperx": "whisper"}


def expected(sample):
    return json.loads(sample.with_suffix(".expected.json").read_text("utf-8"))


def read(path, format=None):
    return [{"speaker": turn.speaker, "text": turn.text} for turn in read_transcript(path, format)]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_sample(sample):
    family = sample.name.split("-")[0]
    assert read(sample) == read(sample, FORMAT_OF.get(family, family)) == expected(sample)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_name_encoding_and_line_ends_do_not_matter(sample, tmp_path):
    text = sample.read_text("utf-8-sig")
    for encoding, newline, saved in [("utf-16", "\r\n", text.rstrip()), ("utf-8-sig", "\r", f"\n{text}\n\n")]:
        (tmp_path / "file").write_text(saved, encoding, newline=newline)
        assert read(tmp_path / "file") == expected(sample)
