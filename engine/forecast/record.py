"""Keeps intervals true to their record: those that have lately missed too often widen, and the others narrow."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.data.arrays import Floats, Ints, divide, fading_sum
from engine.forecast.cases import step_band

MISS_RATE = 0.1
MEMORY = 0.97
"""What is left of a day's evidence one day later."""
TRIALS_PER_DAY = 8
"""A day's intervals miss together, so they are worth only so many trials."""
TRIALS_TO_STAND_OUT = 30
"""Until a series has about this many, it goes mostly by the record of all of them."""
ELASTICITY = 0.45
"""Under tails as heavy as ridership's, intervals that miss twice too often are 2 ** 0.45 times too narrow."""
NARROWEST, WIDEST = 0.6, 3.0
DAYS_TO_GO_STALE = 21
"""A calm record says less and less about days further ahead, and narrows none this far off."""
NARROWEST_TOTALS = (0.65, 0.85)
"""For the next few intervals, and for later ones."""
PASSES = 3


@dataclass(frozen=True)
class Moments:
    """(P,) each."""

    day: Ints
    days_known: Ints
    """At the origin."""
    step: Ints


def record_by_day(riders: Floats, actual: Floats, day: Ints, day_count: int) -> Floats:
    """(2, days + 1, S) the misses and the trials of the first so many days, the earlier ones fading.

    `riders` is the (3, P, S) forecast with its bounds, `actual` is (P, S), and `day` counts from 0.
    """
    forecast, lower, upper = riders
    # That nobody comes at night says nothing about the day's intervals.
    tried = np.isfinite(actual) & (forecast > 0)
    by_day = sparse.csr_array((np.ones(len(day)), (day + 1, np.arange(len(day)))), shape=(day_count + 1, len(day)))
    daily = np.array([by_day @ (tried & ((actual < lower) | (actual > upper))), by_day @ tried])
    return fading_sum(daily * divide(TRIALS_PER_DAY, daily[1], 0).clip(max=1), MEMORY, axis=1)


def resized(riders: Floats, actual: Floats, moments: Moments, earlier: Floats | float = 0.0) -> Floats:
    """`riders` with the bounds that the record known at each origin calls for. `earlier` is a (2, S) record."""
    # The elasticity is only roughly right, so each pass corrects the one before by its own record.
    for at in range(PASSES):
        riders = _stretched(riders, actual, moments, 0.0 if at else earlier)
    return riders


def resized_totals(riders: Floats, actual: Floats, moments: Moments) -> Floats:
    """A total's record is short, so one calm day narrows it only a little."""
    forecast, lower, upper = resized(riders, actual, moments)
    narrowest = np.where(step_band(moments.step) == 0, *NARROWEST_TOTALS)[:, None]
    least = (forecast + narrowest * (riders[1:] - forecast)).round(2)
    return np.array([forecast, np.minimum(lower, least[0]), np.maximum(upper, least[1])])


def _stretched(riders: Floats, actual: Floats, moments: Moments, earlier: Floats | float) -> Floats:
    riders, first = riders.copy(), moments.day.min()
    day, known, reach = moments.day - first, (moments.days_known - first).clip(0), step_band(moments.step)
    for at in np.unique(reach):
        rows = np.flatnonzero(reach == at)
        record = record_by_day(riders[:, rows], actual[rows], day[rows], day.max() + 1)
        fading = MEMORY ** np.arange(record.shape[1])[:, None]
        misses, trials = record + fading * np.broadcast_to(earlier, (2, record.shape[2]))[:, None]
        pooled = (misses.mean(axis=1) + TRIALS_PER_DAY * MISS_RATE) / (trials.mean(axis=1) + TRIALS_PER_DAY)
        rate = (misses + TRIALS_TO_STAND_OUT * pooled[:, None]) / (trials + TRIALS_TO_STAND_OUT)
        days_ahead = (moments.day - moments.days_known)[rows, None]
        narrowest = np.interp(np.log1p(days_ahead), np.log1p([0, DAYS_TO_GO_STALE]), [NARROWEST, 1])
        stretch = ((rate[known[rows]] / MISS_RATE) ** ELASTICITY).clip(narrowest, WIDEST)
        forecast, bounds = riders[0, rows], riders[1:, rows]
        # A bound at zero stays there: narrowing it would rule out the likeliest small count.
        riders[1:, rows] = np.where(bounds > 0, forecast + stretch * (bounds - forecast), 0).clip(0).round(2)
    return riders
