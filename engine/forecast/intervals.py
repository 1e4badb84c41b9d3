"""90% intervals, as wide as the errors were on held-out days in cases like these.

A regression on clues says how large an error to expect, and the errors' own tails, relative to that, give the interval.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from engine.data.arrays import Floats, Ints, Mask
from engine.data.uncertainty import TAILS, Spread, poisson_noise
from engine.forecast.cases import Cases
from engine.forecast.evidence import LIKE_DAYS, scatter
from engine.forecast.forecaster import Learned
from engine.forecast.signal import ratio

DOUBT = 30.0
"""Cases' worth of belief that a clue says nothing."""


@dataclass(frozen=True)
class Estimates:
    """Forecasts, with what says how far off each may be."""

    riders: Floats
    unit: Floats
    """A first guess at the size of the error, which the clues correct."""
    clues: Floats
    """(N, K)"""

    @classmethod
    def of_series(cls, riders: Floats, cases: Cases) -> "Estimates":
        """What makes a count hard to forecast: its size, how unruly the series has been, and what is afoot."""
        own, typical = cases.own, cases.typical
        now, lately = (np.log(np.nan_to_num(own.read(unrest), nan=1)) for unrest in own.signal.unrest)
        like_days = np.array([ratio(cases.on(day).count(), typical) for day in cases.like_days(LIKE_DAYS)])
        clues = [
            *_size_and_step(riders, cases.step),
            now / np.sqrt(cases.step),
            lately,
            scatter(like_days),
            np.abs(np.log(ratio(riders, typical))),
            np.log(ratio(typical + np.abs(cases.event_riders()), typical)),
            cases.weekday >= 5,
            cases.is_same_day,
        ]
        return cls(riders, poisson_noise(riders), np.array(clues).T)

    @classmethod
    def of_totals(cls, riders: Floats, widths: Floats, step: Ints) -> "Estimates":
        """`widths` sum the series' own. How far their errors cancel is for the calibration to find."""
        return cls(riders, widths + poisson_noise(riders), np.array(_size_and_step(riders, step)).T)

    def __getitem__(self, which: Mask) -> "Estimates":
        return Estimates(self.riders[which], self.unit[which], self.clues[which])

    def calibration(self, actual: Floats) -> Learned:
        sizes, centre = np.abs(actual - self.riders) / self.unit, self.clues.mean(axis=0)
        logs, centred = np.log(sizes + 0.3 * sizes.mean() + 1e-9), self.clues - centre
        weights = np.linalg.solve(centred.T @ centred + DOUBT * np.eye(len(centre)), centred.T @ logs)
        seen = np.array([self.clues.min(axis=0), self.clues.max(axis=0)])
        regression = {"centre": centre, "weights": weights, "range": seen}
        spread = Spread.of(self.riders, actual, self._noise(regression))
        return regression | {"sizes": spread.sizes, "tails": spread.tails}

    def bounds(self, calibration: Learned) -> tuple[Floats, Floats]:
        return Spread(calibration["sizes"], calibration["tails"]).around(self.riders, self._noise(calibration))

    def _noise(self, regression: Learned) -> Floats:
        clues = self.clues.clip(*regression["range"]) - regression["centre"]
        return self.unit * np.exp(clues @ regression["weights"])


def on_few_days(calibration: Learned, day_count: int) -> Learned:
    """For totals, whose errors move together for hours on end.

    Which way a few days leaned says little, and each day is worth about three observations, as in Student's t.
    """
    allowance = stdtrit(3 * day_count, TAILS[1]) / ndtri(TAILS[1])
    half_width = np.diff(calibration["tails"], axis=1) / 2
    lean = np.abs(calibration["tails"].mean(axis=1, keepdims=True))
    return calibration | {"tails": allowance * np.hypot(half_width, lean) * [-1, 1]}


def _size_and_step(riders: Floats, step: Ints) -> list[Floats]:
    size, reach = np.log1p(riders) / 3, np.log(step) / 2
    return [size, size**2, reach, reach**2 / 2, size * reach]
