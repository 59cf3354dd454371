import gzip
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import torch

from finds_hf import TopicLexicon, Turn
from finds_hf.cli import main
from finds_hf.lexicons.conceptnet import lexicon_from_conceptnet
from finds_hf.lexicons.embeddings import lexicon_from_embeddings

EDGES = [
    ("RelatedTo", "en/call/v/wn/communication", "en/phone"),
    ("RelatedTo", "en/phone/n", "en/number"),
    ("UsedFor", "en/oven", "en/cooking"),
    ("UsedFor", "en/pan", "en/cooking"),
    ("UsedFor", "en/fry", "en/cooking"),
    ("HasContext", "en/oven", "en/slang"),
    ("HasContext", "en/zebra", "en/slang"),
    ("RelatedTo", "en/have", "en/cooking"),
    ("RelatedTo", "en/oliver", "en/cooking"),
    ("Synonym", "fr/zebra", "en/cooking"),
    ("Synonym", "en/zebra", "de/cooking"),
]
DUMP = "".join(
    f'/a/[/r/{r}/,/c/{s}/,/c/{o}/]\t/r/{r}\t/c/{s}\t/c/{o}\t{{"weight": 1.0}}\n' for r, s, o in EDGES
).encode()


def linked(lexicon, first, second):
    return bool(lexicon.links([Turn("A", first), Turn("B", second)])[0][1])


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "assertions.csv.gz").write_bytes(gzip.compress(DUMP))
    return tmp_path / "assertions.csv.gz"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("I don't have his number", "I called him yesterday", True),
        ("two pans", "fried", True),
        ("the oven", "his number", False),
        ("the oven", "I have it", False),
        ("the oven", "Oliver is late", False),
        ("the oven", "a zebra", False),
    ],
)
def test_conceptnet_links(dump, first, second, expected):
    assert linked(lexicon_from_conceptnet(str(dump)), first, second) == expected


def test_a_concept_that_many_words_share_links_nothing(dump):
    lexicon = lexicon_from_conceptnet(str(dump), max_words=2)
    assert not linked(lexicon, "oven", "pan")
    assert linked(lexicon, "oven", "ovens")


def test_a_url_and_an_unpacked_copy_give_the_same_lexicon(dump, tmp_path):
    expected = lexicon_from_conceptnet(str(dump)).words
    for name, content in (("assertions.csv", DUMP), ("download", dump.read_bytes()), ("unpacked.gz", DUMP)):
        (tmp_path / name).write_bytes(content)
        assert lexicon_from_conceptnet(str(tmp_path / name)).words == expected
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert lexicon_from_conceptnet(f"http://127.0.0.1:{server.server_port}/{dump.name}").words == expected


@pytest.mark.parametrize(("content", "message"), [(gzip.compress(DUMP)[:-30], "to its end"), (b"a,b\n", "no English")])
def test_a_bad_dump_writes_nothing(dump, tmp_path, capsys, content, message):
    dump.write_bytes(content)
    assert main(["lexicon", "--conceptnet", str(dump), "--output", str(tmp_path / "out.json")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out.json").exists()


def test_the_command_writes_a_lexicon_and_never_over_one(dump, bart_dir, tmp_path):
    output = tmp_path / "out.json"
    assert main(["lexicon", "--conceptnet", str(dump), "--output", str(output)]) == 0
    assert main(["lexicon", "--embeddings", str(bart_dir), "--output", str(output)]) == 1
    assert TopicLexicon.load(output).words == lexicon_from_conceptnet(str(dump)).words
    assert main(["lexicon", "--embeddings", str(bart_dir), "--output", str(output), "--overwrite"]) == 0
    assert "cookies" in TopicLexicon.load(output).words


def test_embedding_neighbours_are_concepts():
    vectors = {
        "Ġtea": [9, 1],
        "Ġcoffee": [8, 1],
        "Ġbus": [1, 9],
        "Ġtrain": [1, 8],
        "Ġthe": [9, 1],
        "ĠTom": [9, 1],
        "ing": [9, 1],
    }
    vocabulary = {token: row for row, token in enumerate(vectors)}
    lexicon = lexicon_from_embeddings(torch.tensor(list(vectors.values())), vocabulary, neighbours=1)
    assert sorted(lexicon.words) == ["bus", "coffee", "tea", "train"]
    assert linked(lexicon, "tea", "coffee") and not linked(lexicon, "tea", "bus")
