"""A topic lexicon from a model's own word embeddings: a word's concepts are its nearest neighbours."""

import re
from collections.abc import Mapping

import torch
from torch.nn.functional import normalize

from finds_hf.tokenization.topic_lexicon import TopicLexicon
from finds_hf.tokenization.word_lists import STOP_WORDS

NEIGHBOURS = 16
_WHOLE_WORD = re.compile("Ġ[a-z]{3,}")  # Byte-level BPE writes a leading space as Ġ.


@torch.no_grad()
def lexicon_from_embeddings(
    embeddings: torch.Tensor, vocabulary: Mapping[str, int], neighbours: int = NEIGHBOURS
) -> TopicLexicon:
    rows = {token[1:]: row for token, row in vocabulary.items() if _WHOLE_WORD.fullmatch(token)}
    words = sorted(rows.keys() - STOP_WORDS)
    vectors = embeddings[[rows[word] for word in words]].float()
    vectors = normalize(vectors - vectors.mean(0), dim=1)
    count = min(neighbours + 1, len(words))  # Its nearest word is itself.
    nearest = torch.cat([(block @ vectors.T).topk(count).indices for block in vectors.split(1024)])
    concepts = dict(zip(words, nearest.sort().values.tolist(), strict=True))
    return TopicLexicon(concepts, words, f"word embeddings, {neighbours} neighbours")
