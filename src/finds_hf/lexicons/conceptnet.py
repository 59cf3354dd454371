"""A topic lexicon from ConceptNet's assertions (the paper's section 3.2.2)."""

import gzip
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from nltk.stem.snowball import EnglishStemmer
from tqdm.auto import tqdm

from finds_hf.tokenization.topic_lexicon import TopicLexicon
from finds_hf.tokenization.word_lists import STOP_WORDS

OFFICIAL_DUMP = "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz"
MAX_WORDS_PER_CONCEPT = 100

_ENGLISH_EDGE = re.compile(rb"\t/r/(\w+)\t/c/en/([^/\t]+)[^\t]*\t/c/en/([^/\t]+)")
_WORD = re.compile("[a-z]{3,}")
_SYMMETRIC = {"RelatedTo", "Synonym", "SimilarTo", "Antonym", "DistinctFrom", "LocatedNear"}
# These describe a word, not what it is about.
_LINGUISTIC = {"FormOf", "DerivedFrom", "EtymologicallyRelatedTo", "EtymologicallyDerivedFrom", "HasContext"}


def lexicon_from_conceptnet(source: str = OFFICIAL_DUMP, max_words: int = MAX_WORDS_PER_CONCEPT) -> TopicLexicon:
    """Stream a dump, by URL or path. Concepts that more than `max_words` words point to would link everything."""
    stem = cache(EnglishStemmer().stem)
    objects: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, set[str]] = defaultdict(set)
    for subject, concept in _edges(_lines(source)):
        if _WORD.fullmatch(subject) and subject not in STOP_WORDS and concept not in STOP_WORDS:
            objects[stem(subject)].add(concept)
            spellings[stem(subject)].add(subject)
    if not objects:
        raise ValueError(f"{source} holds no English ConceptNet edges. Give the tab-separated assertions file.")
    pointers = Counter(concept for concepts in objects.values() for concept in concepts)
    # A concept that only one stem points to says no more than that stem does.
    concepts = sorted(concept for concept, count in pointers.items() if 1 < count <= max_words)
    index = {concept: number for number, concept in enumerate(concepts)}
    words: dict[str, list[int]] = {}
    for root in sorted(objects):
        if root not in index:
            index[root] = len(concepts)
            concepts.append(root)
        ids = sorted({index[c] for c in objects[root] if 1 < pointers[c] <= max_words} | {index[root]})
        forms = {form for word in spellings[root] for form in _inflections(word) if stem.__wrapped__(form) == root}
        words |= dict.fromkeys(sorted(forms - STOP_WORDS), ids)
    return TopicLexicon(words, concepts, f"ConceptNet ({source.rsplit('/', 1)[-1]}), CC BY-SA 4.0")


def _inflections(word: str) -> set[str]:
    """Regular forms, some of them not English: a form that nobody writes costs nothing."""
    if re.search("[^aeiou]y$", word):
        return {word, f"{word[:-1]}ies", f"{word[:-1]}ied", f"{word}ing"}
    roots = {word.removesuffix("e"), word + word[-1] if re.search("[^aeiou][aeiou][bdglmnprt]$", word) else word}
    plural = f"{word}es" if word.endswith(("s", "x", "z", "ch", "sh", "o")) else f"{word}s"
    return {word, plural, f"{word}s", *(root + ending for root in roots for ending in ("ed", "ing"))}


def _edges(lines: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    for line in lines:
        if b"\t/c/en/" in line and (edge := _ENGLISH_EDGE.search(line)):
            relation, start, end = (part.decode(errors="replace") for part in edge.groups())
            if relation not in _LINGUISTIC and not relation.startswith("Not"):
                yield start, end
                if relation in _SYMMETRIC:
                    yield end, start


def _lines(source: str) -> Iterator[bytes]:
    try:
        stream, size = _open(source)
        with stream, tqdm.wrapattr(stream, "read", total=size, desc="ConceptNet", disable=None) as counted:
            unpacked = gzip.GzipFile(fileobj=counted) if stream.peek(2).startswith(b"\x1f\x8b") else counted
            while block := unpacked.read(1 << 20):
                yield from (block + unpacked.readline()).splitlines()
    except (EOFError, zlib.error, OSError, HTTPException) as error:
        raise ValueError(f"Could not read {source} to its end ({error}). Download it and give its path.") from error


def _open(source: str) -> tuple[Any, int | None]:
    if source.startswith(("http://", "https://")):
        response = urlopen(source, timeout=60)
        return response, response.length
    return Path(source).open("rb"), Path(source).stat().st_size
