"""What a day would normally have been: the mean of the nearest ordinary days of its weekday."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from engine.data.arrays import Floats, Ints, Mask, divide, median_of_known
from engine.data.calendar import Calendar
from engine.data.panel import Panel
from engine.data.quality import is_open, suspect_counts

COMPARABLE_DAYS = 4
WEEKS_APART = np.outer(np.arange(1, 9), [-1, 1]).ravel()
"""Nearest first."""
LEAST_UNUSUAL = 0.08
TIMES_THE_TYPICAL = 4
"""A day stands out if it is this many times as far from its like as the median day is, and by `LEAST_UNUSUAL`."""


@lru_cache(maxsize=3)
def normal_of(panel: Panel, calendar: Calendar) -> "Normal":
    return Normal(panel, calendar)


@dataclass(frozen=True, eq=False)
class Normal:
    panel: Panel
    calendar: Calendar

    @cached_property
    def counts(self) -> Floats:
        """(S, D, T) those that can be compared: NaN also at a suspect zero, and before a station opened."""
        is_doubtful = suspect_counts(self.panel, self.calendar) | ~is_open(self.panel)[:, :, None]
        return np.where(is_doubtful, np.nan, self.panel.values)

    @cached_property
    def is_ordinary(self) -> Mask:
        """(D,) whole, no holiday or make-up workday, and not odd."""
        return self._is_plain & ~self.is_odd(slice(None))

    def is_odd(self, stations: slice | list[int]) -> Mask:
        """(D,) unlike most of the nearest days of its weekday, so that one odd day does not make its neighbours odd."""
        counted, others = self._beside_each_neighbour[:, :, stations].sum(axis=2).swapaxes(0, 1)
        distances = np.sort(distance(divide(counted, others)), axis=0)
        known = np.isfinite(distances).sum(axis=0)
        return stands_out(np.where(known > 1, distances[(known - 1) // 2, np.arange(len(known))], np.nan))

    def comparable(self, days: Ints, *, apart_from: Mask | None = None) -> Ints:
        """(days, COMPARABLE_DAYS) the nearest ordinary days with the same weekday and stations; then -1."""
        return self._nearest(days, self.is_ordinary if apart_from is None else self.is_ordinary & ~apart_from)

    def mean_of(self, comparable: Ints) -> Floats:
        """(S, days, T) NaN where none of a day's comparable days has a count."""
        shape = len(self.counts), len(comparable), self.counts.shape[2]
        total, known = np.zeros(shape), np.zeros(shape, np.uint8)
        for days in comparable.T:
            counts = self._counts_on(days)
            np.add(total, counts, out=total, where=(is_known := np.isfinite(counts)))
            known += is_known
        return divide(total, known)

    @cached_property
    def each_day(self) -> tuple[Floats, Floats]:
        """(S, D) riders counted, and riders on the comparable days, over the intervals that both have."""
        return sums_of_shared(self.counts, self.mean_of(self.comparable(np.arange(self.counts.shape[1]))), 2)

    @cached_property
    def _is_plain(self) -> Mask:
        days = self.panel.timeline.days
        return self.panel.whole_days & ~self.calendar.is_holiday(days) & ~self.calendar.is_make_up_workday(days)

    @cached_property
    def _beside_each_neighbour(self) -> Floats:
        """(COMPARABLE_DAYS, 2, S, D) like `each_day`, against one day at a time, ordinary or not."""
        neighbours = self._nearest(np.arange(self.counts.shape[1]), self._is_plain)
        return np.array([sums_of_shared(self.counts, self._counts_on(days), 2) for days in neighbours.T])

    def _nearest(self, days: Ints, among: Mask) -> Ints:
        timeline, open_count = self.panel.timeline, is_open(self.panel).sum(axis=0)
        others = timeline.find_days(timeline.days[days, None] + 7 * WEEKS_APART)
        fits = (others >= 0) & among[others] & (open_count[others] == open_count[days, None])
        fits &= not timeline.is_undated
        first = np.argsort(~fits, axis=1, kind="stable")[:, :COMPARABLE_DAYS]
        return np.take_along_axis(np.where(fits, others, -1), first, axis=1)

    def _counts_on(self, days: Ints) -> Floats:
        counts = self.counts.take(days, axis=1)
        counts[:, days < 0] = np.nan
        return counts


def sums_of_shared(first: Floats, second: Floats, axis: int | tuple[int, ...]) -> tuple[Floats, Floats]:
    """Each over the cells that both have, so that an outage is not a fall."""
    both = np.isfinite(first) & np.isfinite(second)
    return first.sum(axis, where=both), second.sum(axis, where=both)


def distance(ratios: Floats) -> Floats:
    """Half as many is as far as twice as many."""
    return np.abs(np.log(np.maximum(ratios, 1e-3)))


def stands_out(distances: Floats) -> Mask:
    return distances > np.fmax(TIMES_THE_TYPICAL * median_of_known(distances, axis=0), np.log1p(LEAST_UNUSUAL))
