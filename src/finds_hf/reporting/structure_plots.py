"""An excerpt's masks (the paper's figure 1), encoder attention (its figures 5 and 6), and a model's gates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import CenteredNorm, LogNorm, Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator
from torch import Tensor

from finds_hf.reporting.inspection import STRUCTURE_NAMES, Excerpt

_DPI = 130
_EMPTY = "#f3f1ec"
_TOPIC = "#4a5568"


def plot_structures(excerpt: Excerpt) -> Figure:
    """A cell for each pair of turns, since all the tokens of a turn have the same row in every mask."""
    masks = (excerpt.by_turn(excerpt.masks()) > 0).numpy()
    side = max(3.0, 0.19 * len(excerpt.turns))
    figure = Figure(figsize=(2 * side + 6, 2 * side + 2.2), dpi=_DPI, layout="compressed")
    colours = np.array([to_rgb(colour) for colour in _colours(excerpt)])
    panels = figure.subplots(2, 2).flat
    for index, (axes, mask, (structure, name)) in enumerate(zip(panels, masks, STRUCTURE_NAMES.items(), strict=True)):
        filled = to_rgb(_TOPIC) if structure == "gts" else colours[None]
        axes.imshow(np.where(mask[..., None], filled, to_rgb(_EMPTY)), interpolation="nearest")
        axes.set_title(name)
        _label_turns(axes, excerpt, np.arange(len(mask) + 1), "white", with_text=index % 2 == 0)
    figure.suptitle("The four structures: a filled cell joins the row's turn to the column's", weight="bold")
    return figure


def plot_attention(excerpt: Excerpt, attention: Mapping[str, Tensor], layer: int | None = None) -> Figure:
    """Two encoders' attention by token and by turn, and how the second differs from the first."""
    side = max(4.2, 0.19 * len(excerpt.turns))
    figure = Figure(figsize=(3 * side + 5, 2 * side + 2.4), dpi=_DPI, layout="compressed")
    rows = figure.subplots(2, 3)
    by_token = np.stack([weights.numpy() for weights in attention.values()]).clip(min=1e-12)
    by_turn = np.stack([excerpt.by_turn(weights).numpy() for weights in attention.values()]).clip(min=1e-12)
    token_edges = np.searchsorted(excerpt.turn_ids.numpy(), np.arange(len(excerpt.turns) + 1))
    levels = ("token", by_token, token_edges), ("turn", by_turn, np.arange(len(excerpt.turns) + 1))
    for panels, (unit, pair, edges) in zip(rows, levels, strict=True):
        low, high = np.percentile(pair, [2, 99.8])
        scale = LogNorm(min(low, high / 10), high)
        for axes, name, weights in zip(panels, attention, pair, strict=False):
            image = axes.imshow(weights, cmap="magma_r", norm=scale, interpolation="nearest")
            axes.set_title(f"{name}, by {unit}", parse_math=False)
        marks = {"ticks": LogLocator(subs=(1, 2, 5)), "format": lambda share, _: f"{100 * share:g}%"}
        figure.colorbar(image, ax=panels[1], label="Share of the row's attention", **marks).minorticks_off()
        change = np.log2(pair[1] / pair[0])
        spread = CenteredNorm(halfrange=max(np.percentile(np.abs(change), 99.5), 0.1))
        image = panels[2].imshow(change, cmap="RdBu_r", norm=spread, interpolation="nearest")
        panels[2].set_title(f"Difference, by {unit}")
        figure.colorbar(image, ax=panels[2], label="log₂ ratio (red: FinDS attends more)")
        for axes in panels:
            _label_turns(axes, excerpt, edges, "#00000026")
    layers = "all layers" if layer is None else f"layer {layer}"
    figure.suptitle(f"Encoder self-attention from row to column: mean of the heads of {layers}", weight="bold")
    return figure


def plot_gates(weights: Mapping[str, Tensor], fusion: str = "gated") -> Figure:
    """A panel for each structure of `structure_weights`, on one scale."""
    figure = Figure(figsize=(3.6 * len(weights) + 2, 3.9), dpi=_DPI, layout="compressed")
    panels = figure.subplots(1, len(weights), sharey=True, squeeze=False)[0]
    largest = max(1e-3, *(float(each.abs().max()) for each in weights.values()))
    gated = fusion == "gated"
    scale = Normalize(-largest if gated else 0, largest)
    for axes, (structure, each) in zip(panels, weights.items(), strict=True):
        image = axes.imshow(each.numpy(), cmap="RdBu_r" if gated else "Reds", norm=scale)
        axes.set(title=STRUCTURE_NAMES[structure], xlabel="Head")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(8, integer=True))
    panels[0].set_ylabel("Layer")
    figure.colorbar(image, ax=panels, label="Added to the attention score" if gated else "Frobenius norm")
    figure.suptitle("Learned gates" if gated else "How far training moved the fusion matrix", weight="bold")
    if gated and weights.keys() >= {"inss", "itss"}:
        figure.supxlabel("InSS and ItSS are complements except at BOS and EOS, so read their difference.", size="small")
    return figure


def _colours(excerpt: Excerpt) -> list[Any]:
    """Each turn's speaker's."""
    numbers: dict[str, int] = {}
    return [colormaps["tab10"](numbers.setdefault(turn.speaker, len(numbers)) % 10) for turn in excerpt.turns]


def _label_turns(axes: Any, excerpt: Excerpt, edges: Any, rule: str, with_text: bool = False) -> None:
    """Name the turns on both axes and rule them off. `edges` are the cells at which they start, and the end."""
    middles, colours = (edges[:-1] + edges[1:] - 1) / 2, _colours(excerpt)
    room, shown = 0.8 * edges[-1] / max(len(middles), 24), [0]
    for index, middle in enumerate(middles):  # Short turns in a row would print over each other.
        if middle - middles[shown[-1]] >= room:
            shown.append(index)
    names = [f"{excerpt.numbers[i]} {_cut(excerpt.turns[i].speaker, 14)}" for i in shown]
    lines = [f"{name}: {_cut(excerpt.turns[i].text, 40)}" for name, i in zip(names, shown, strict=True)]
    axes.set_xticks(middles[shown], names, rotation=90, size=8, parse_math=False)
    axes.set_yticks(middles[shown], lines if with_text else names, size=8, parse_math=False)
    for axis in (axes.xaxis, axes.yaxis):
        for label, index in zip(axis.get_ticklabels(), shown, strict=True):
            label.set_color([0.8 * channel for channel in colours[index][:3]])
    for draw in (axes.hlines, axes.vlines):
        draw(edges[1:-1] - 0.5, -0.5, edges[-1] - 0.5, color=rule, linewidth=0.7)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"
