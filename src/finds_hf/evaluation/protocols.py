"""ROUGE under three named protocols. The libraries count; this file fixes what they are given."""

import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
from nltk.stem.porter import PorterStemmer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer
from rouge import Rouge
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenize import tokenize

from finds_hf import __version__
from finds_hf.tokenization.turns import clean

HEADLINE = "rouge_score"
STATISTICS = ("f", "precision", "recall")
MAX_CHARACTERS = 15_000  # ROUGE-L takes time and memory in the product of the two lengths.

References = str | Sequence[str]
Triple = tuple[float, float, float]  # In the order of STATISTICS, 0 to 1.


class Protocol(NamedTuple):
    library: str
    settings: str
    measures: tuple[str, ...]
    score: Callable[[str, str], list[Triple]]  # (prediction, reference) -> a triple for each measure


@dataclass(frozen=True)
class RougeScores:
    """`values` is [examples, measures, STATISTICS], from 0 to 100."""

    measures: tuple[str, ...]
    values: np.ndarray
    signature: str

    def per_example(self, measure: str = "rouge1", statistic: str = "f") -> np.ndarray:
        return self.values[:, self.measures.index(measure), STATISTICS.index(statistic)]

    def means(self, statistic: str = "f") -> dict[str, float]:
        return {measure: float(self.per_example(measure, statistic).mean()) for measure in self.measures}


class _StemmedWords:
    """`rouge_score`'s own stemming tokenizer, but each distinct word is stemmed once."""

    def __init__(self) -> None:
        self.stem = lru_cache(maxsize=1 << 16)(PorterStemmer().stem)

    def tokenize(self, text: str) -> list[str]:
        return tokenize(text, stemmer=self)


def _sentence_splitter() -> PunktSentenceTokenizer:
    """Punkt with a fixed list of abbreviations: NLTK's trained model is a download."""
    parameters = PunktParameters()
    parameters.abbrev_types = {"a.m", "dr", "e.g", "etc", "i.e", "jr", "mr", "mrs", "ms", "p.m", "prof", "st", "vs"}
    return PunktSentenceTokenizer(parameters)


_MEASURES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_SCORER = RougeScorer(_MEASURES, tokenizer=_StemmedWords())
_SENTENCES = _sentence_splitter()


def _score_stemmed(prediction: str, reference: str) -> list[Triple]:
    target, candidate = ("\n".join(_SENTENCES.tokenize(text)) for text in (reference, prediction))
    return [(score.fmeasure, score.precision, score.recall) for score in _SCORER.score(target, candidate).values()]


def _score_pltrdy(scorers: Sequence[Rouge], prediction: str, reference: str) -> list[Triple]:
    if not (prediction.strip(".") and reference.strip(".")):  # The library raises on a text with no sentence.
        return [(0.0, 0.0, 0.0)] * 3
    with _deeper_recursion(len(prediction) + len(reference)):  # Its LCS recurses once a word.
        scores = [score for scorer in scorers for score in scorer.get_scores(prediction, reference)[0].values()]
    return [(score["f"], score["p"], score["r"]) for score in scores]


@contextmanager
def _deeper_recursion(frames: int) -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + frames)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


PROTOCOLS = {
    HEADLINE: Protocol("rouge_score", "stem:porter|sentences:punkt", _MEASURES, _score_stemmed),
    # Release 1.0.0 counted repeated n-grams, yet took distinct words for ROUGE-L. Release 1.0.1 can do both.
    "pltrdy-1.0.0": Protocol(
        "rouge",
        "stem:no|ngrams:all",
        _MEASURES[:3],
        partial(_score_pltrdy, [Rouge(["rouge-1", "rouge-2"], exclusive=False), Rouge(["rouge-l"])]),
    ),
    "pltrdy-1.0.1": Protocol("rouge", "stem:no|ngrams:distinct", _MEASURES[:3], partial(_score_pltrdy, [Rouge()])),
}


def score_summaries(
    predictions: Sequence[str], references: Sequence[References], protocol: str = HEADLINE
) -> RougeScores:
    """Score each prediction. Of several references, each measure takes the one that gives it the highest F."""
    chosen = protocol_named(protocol)
    if isinstance(predictions, str) or isinstance(references, str):
        raise ValueError(
            "Predictions and references are lists with an entry for each dialogue: wrap a lone text in []."
        )
    if len(predictions) != len(references) or not len(predictions):
        raise ValueError(
            f"There are {len(predictions)} predictions and {len(references)} references; give one of each a dialogue."
        )
    candidates = [folded(text, f"Prediction {number}") for number, text in enumerate(predictions, 1)]
    targets = [
        [folded(text, f"Reference {number}") for text in as_references(texts)]
        for number, texts in enumerate(references, 1)
    ]
    values = np.stack([_best(chosen, *example) for example in zip(candidates, targets, strict=True)])
    return RougeScores(chosen.measures, 100 * values, _signature(protocol, {len(texts) for texts in targets}))


def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise ValueError(f"There is no ROUGE protocol {name!r}; choose one of {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]


def as_references(references: References) -> list[str]:
    """One dialogue's references as a list. Having none is having an empty one, which scores 0."""
    return [references] if isinstance(references, str) else list(references) or [""]


def folded(text: object, what: str) -> str:
    """`text` with composed accents and single spaces: pltrdy counts a space after the last full stop as a word."""
    if not isinstance(text, str):
        raise ValueError(f"{what} is not text but {type(text).__name__}. Give each summary as a string.")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"{what} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Check that it is one summary."
        )
    return clean(unicodedata.normalize("NFC", text))


def _best(protocol: Protocol, prediction: str, references: list[str]) -> np.ndarray:
    scores = np.array([protocol.score(prediction, text) for text in references], float)  # [references, measures, 3]
    return scores[scores[..., 0].argmax(axis=0), np.arange(len(protocol.measures))]


def _signature(name: str, reference_counts: set[int]) -> str:
    protocol = PROTOCOLS[name]
    references = "-".join(map(str, sorted({min(reference_counts), max(reference_counts)})))
    library = f"{protocol.library}-{version(protocol.library)}"
    return f"protocol:{name}|lib:{library}|{protocol.settings}|refs:{references}|finds:{__version__}"
