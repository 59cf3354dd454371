"""A loss that teaches a model to prefer those of its own summaries that score the higher ROUGE.

After BRIO (Liu et al. 2022) and SLiC (Zhao et al. 2022). A dialogue's candidates are decoded as one tree that grows
from its reference, so what they share is computed once.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad, softplus

LENGTH_PENALTY = 0.5  # Ranking under a higher one teaches short summaries.
_WEIGHT = 400.0  # Per unit of ROUGE between two candidates, against one nat of the generation loss.
_TEMPERATURE = 2.0


@dataclass(frozen=True)
class Candidate:
    tokens: Sequence[int]
    rouge: float  # From 0 to 1.


class Tree(NamedTuple):
    """Each node is a token fed to the decoder. The first nodes are the reference's."""

    tokens: list[int]
    parents: list[int]
    paths: list[tuple[list[int], Candidate]]  # The nodes that predict each candidate's tokens.


def grow_tree(fed: Sequence[int], candidates: Sequence[Candidate], most_nodes: int) -> Tree:
    """`fed` are the reference's decoder inputs. A candidate for which there is no room is left out."""
    tree = Tree(list(fed), list(range(-1, len(fed) - 1)), [])
    nodes = {edge: node for node, edge in enumerate(zip(tree.parents, tree.tokens, strict=True))}
    for candidate in candidates:
        if len(tree.tokens) + len(candidate.tokens) > most_nodes:
            continue
        path = [0]
        for token in candidate.tokens[:-1]:
            if (path[-1], token) not in nodes:
                nodes[path[-1], token] = len(tree.tokens)
                tree.tokens.append(token)
                tree.parents.append(path[-1])
            path.append(nodes[path[-1], token])
        tree.paths.append((path, candidate))
    return tree


def distinct_prefixes(candidates: Sequence[Candidate]) -> int:
    """About how many nodes the candidates add to a tree."""
    return len({tuple(each.tokens[:end]) for each in candidates for end in range(2, len(each.tokens))})


class Ranking:
    """One micro-batch's candidates."""

    def __init__(self, model: Any, inputs: dict[str, Tensor], candidates: Sequence[Sequence[Candidate]]) -> None:
        self.model, labels = model, inputs["labels"]
        rows = zip(inputs["decoder_input_ids"].tolist(), (labels != -100).sum(1).tolist(), candidates, strict=True)
        window = model.config.max_position_embeddings
        self.trees = [grow_tree(fed[:length], own, window) for fed, length, own in rows]
        size = max(labels.shape[1], *(len(tree.tokens) for tree in self.trees))
        tokens = torch.full((len(labels), size), model.config.pad_token_id)
        visible = torch.eye(size, dtype=torch.bool).repeat(len(labels), 1, 1)  # [B, N, N]: a node and its ancestors
        for row, tree in enumerate(self.trees):
            tokens[row, : len(tree.tokens)] = torch.tensor(tree.tokens)
            for node, parent in enumerate(tree.parents[1:], 1):
                visible[row, node] |= visible[row, parent]
        self.depths = (visible.sum(2) - 1).to(labels.device)
        self.inputs = inputs | {
            "decoder_input_ids": tokens.to(labels.device),
            "decoder_attention_mask": visible[:, None].to(labels.device, model.dtype).log(),
            "labels": pad(labels, (0, size - labels.shape[1]), value=-100),
        }

    @contextmanager
    def positions(self) -> Iterator[None]:
        """BART's decoder takes no position ids, and a node's position is its depth."""
        embedding = self.model.get_decoder().embed_positions
        with embedding.register_forward_hook(lambda *_: embedding.weight[self.depths + embedding.offset]):
            yield

    def log_likelihoods(self, logits: Tensor) -> list[Tensor]:
        """For each dialogue, that of each candidate."""
        paths = [(row, *path) for row, tree in enumerate(self.trees) for path in tree.paths]
        steps = [(row, *step) for row, nodes, each in paths for step in zip(nodes, each.tokens, strict=True)]
        rows, nodes, tokens = torch.tensor(steps, dtype=torch.long, device=logits.device).view(-1, 3).unbind(1)
        chosen = logits.log_softmax(-1, dtype=torch.float32)[rows, nodes, tokens]
        sums = [part.sum() for part in chosen.split([len(nodes) for _, nodes, _ in paths])]
        return list((torch.stack(sums) if sums else chosen).split([len(tree.paths) for tree in self.trees]))

    def loss(self, logits: Tensor) -> Tensor:
        """Summed over dialogues: a logistic loss on each pair of candidates, weighed by their gap in ROUGE."""
        total = logits.new_zeros((), dtype=torch.float32)
        for tree, likelihoods in zip(self.trees, self.log_likelihoods(logits), strict=True):
            if len(tree.paths) > 1:
                lengths, rouge = likelihoods.new_tensor([(len(c.tokens), c.rouge) for _, c in tree.paths]).unbind(1)
                # Beam search's own score, scaled back to nats.
                scores = likelihoods * (lengths.mean() / lengths) ** LENGTH_PENALTY
                gaps = (rouge[:, None] - rouge).clamp(min=0)
                total = total + 2 * (gaps * softplus((scores - scores[:, None]) / _TEMPERATURE)).mean()
        return _WEIGHT * total
