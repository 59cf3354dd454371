import pytest

from finds_hf.tokenization.turn_lines import parse_turns
from finds_hf.transcripts import rename_speakers


@pytest.mark.parametrize(
    ("before", "names", "after"),
    [
        (
            "SPEAKER_0: hi\nSPEAKER_01: SPEAKER_0's, SPEAKER_01",
            {"speaker_0": "Maya"},
            "Maya: hi\nSPEAKER_01: Maya's, SPEAKER_01",
        ),
        ("Ann: Bo?\nBo: Ann!", {"Ann": "Bo", "Bo": "Ann"}, "Bo: Ann?\nAnn: Bo!"),
        ("Ann: Ann Lee? Annie?\nAnn Lee: Ann", {"Ann": "Cy"}, "Cy: Ann Lee? Annie?\nAnn Lee: Cy"),
        ("A: A cat\nB: @A yes", {"A": "Maya"}, "Maya: A cat\nB: @Maya yes"),
        ("+1 (202) 555: hi\nB: ask +1 (202) 555", {"+1 (202) 555": r"M\1"}, "M\\1: hi\nB: ask M\\1"),
        ("no names", {"": "Maya"}, "Maya: no names"),
    ],
)
def test_renaming(before, names, after):
    assert rename_speakers(parse_turns(before), names) == parse_turns(after)


def test_an_unknown_label_lists_the_speakers():
    with pytest.raises(ValueError, match="'Cy'.*'Ann', 'Bo'"):
        rename_speakers(parse_turns("Ann: hi\nBo: yo"), {"Cy": "Maya"})
