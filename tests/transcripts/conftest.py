import json

import pytest

from finds_hf.transcripts import read_transcript


@pytest.fixture
def read(tmp_path):
    """Text, or a value to save as JSON, as (speaker, text) pairs."""

    def read(content, name="file", **options):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return [turn[:2] for turn in read_transcript(tmp_path / name, **options)]

    return read
