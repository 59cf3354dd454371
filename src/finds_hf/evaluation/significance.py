"""How far a mean over dialogues can be trusted, and whether two systems differ."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import mpmath
import numpy as np

MAX_RESAMPLES = 100_000


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


class Difference(NamedTuple):
    """The mean gain over a baseline, its 95% interval and two-sided tests, which are None where undefined."""

    mean: float
    low: float
    high: float
    bootstrap_p: float | None
    t: float | None
    t_test_p: float | None


@dataclass(frozen=True)
class Bootstrap:
    """The percentile bootstrap over dialogues. Every call starts from `seed`, so no figure depends on another."""

    resamples: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        if not 100 <= self.resamples <= MAX_RESAMPLES:
            raise ValueError(f"Use 100 to {MAX_RESAMPLES:,} bootstrap resamples, not {self.resamples}.")
        if self.seed < 0:
            raise ValueError(f"Use a seed of 0 or more, not {self.seed}.")

    @property
    def signature(self) -> str:
        return f"resamples:{self.resamples}|seed:{self.seed}"

    def estimate(self, scores: np.ndarray) -> Estimate:
        return self.estimates(scores[:, None])[0]

    def estimates(self, scores: np.ndarray) -> list[Estimate]:
        """An estimate for each column of `scores` [dialogues, columns]."""
        low, high = np.percentile(self._resampled_means(scores), [2.5, 97.5], axis=0)
        return [Estimate(*map(float, column)) for column in zip(scores.mean(axis=0), low, high, strict=True)]

    def compare(self, scores: np.ndarray, baseline: np.ndarray) -> Difference:
        """The paired bootstrap and paired t-test of two systems' scores on the same dialogues."""
        if scores.shape != baseline.shape:
            raise ValueError(f"Paired tests need the same dialogues, not {len(scores)} and {len(baseline)} scores.")
        gains = scores - baseline
        gain = self.estimate(gains)
        if len(gains) < 2:
            return Difference(*gain, None, None, None)
        # Centred on the observed gain, the resamples show what chance gives when there is no true one.
        as_extreme = np.abs(self._resampled_means(gains) - gain.mean) >= abs(gain.mean)
        return Difference(*gain, (int(as_extreme.sum()) + 1) / (self.resamples + 1), *_t_test(gains))

    def _resampled_means(self, scores: np.ndarray) -> np.ndarray:
        generator, size = np.random.default_rng(self.seed), len(scores)
        counts = (np.bincount(generator.integers(size, size=size), minlength=size) for _ in range(self.resamples))
        return np.array([count @ scores for count in counts]) / size


def _t_test(gains: np.ndarray) -> tuple[float | None, float | None]:
    """Student's t for a mean of zero, and its two-sided p."""
    error = gains.std(ddof=1) / math.sqrt(len(gains))
    if error < 1e-12:  # The gain never varies.
        return (None, None) if gains.any() else (0.0, 1.0)
    t, freedom = float(gains.mean() / error), len(gains) - 1
    if freedom * math.log1p(t * t / freedom) > 1500:  # p is below the smallest float, and the series would diverge.
        return t, 0.0
    return t, float(mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + t * t), regularized=True))
