"""The typical day, as it was known at the end of each day."""

import numpy as np

from engine.data.arrays import Floats, Ints, Mask, divide, first_known, median_of_known
from engine.data.quality import is_suspect, opening_days

WEEKDAY_WEIGHT = 6.0
"""The mean of all days of its type counts as this many days of the weekday itself."""
ODD_BEYOND = 1.5
"""A day counts for less once it strays this many times as far from typical as the days before it did."""
DAYS_COMPARED = 5
LEAST_STRAY, LEAST_TRUST = 0.06, 0.05
SHIFT_DAYS, SHIFT_BEYOND = 3, 1.4
SHIFT_CUSHION = 30.0
"""Riders added to a day's total, so that chance makes no shift in a quiet series."""
MOST_RISE = 2.0


class RunningMean:
    """A mean for each series and slot over the days of one group, in which recent days weigh more."""

    def __init__(self, shape: tuple[int, ...], groups: Ints, memory: float) -> None:
        self.groups, self.memory = groups, memory
        self.mean = np.full(shape, np.nan, np.float32)
        """(S, D, T) for each day's group, once that day is in."""
        self.weight = np.zeros(shape, np.float32)
        self.latest = np.full((len(groups) + 1, groups.max() + 1), -1)
        """(D + 1, G) each group's last day among the first so many."""
        for day, group in enumerate(groups):
            self.latest[day + 1] = self.latest[day]
            self.latest[day + 1, group] = day

    def add(self, day: int, counts: Floats, trust: Floats, opened: Ints) -> None:
        """Take in one day's (S, T) counts at (S, 1) weights, forgetting any from before each series `opened`."""
        before = self.latest[day, self.groups[day]]
        known = np.isfinite(counts)
        old = self.weight[:, before] * (before >= opened)[:, None] * np.where(known, self.memory, 1)
        total = old * np.nan_to_num(self.mean[:, before]) + trust * np.nan_to_num(counts)
        self.weight[:, day] = old + trust * known
        self.mean[:, day] = divide(total, self.weight[:, day])

    def look_up(self, series: Ints, day: Ints, slot: Ints, days_known: Ints, opened: Ints) -> tuple[Floats, Floats]:
        """The mean for that day's group, from the first `days_known` days alone, and its weight."""
        source = self.latest[days_known, self.groups[day]]
        is_current = source >= opened
        at = np.ravel_multi_index((series, source.clip(0), slot), self.mean.shape)
        return np.where(is_current, self.mean.take(at), np.nan), self.weight.take(at) * is_current


class TypicalDays:
    """Built a day at a time, so that no day can shape what was typical before it.

    An odd day, such as a holiday that nobody listed, counts for little. But a few days in a row that are far
    above or below typical at most stations are a level shift, as in a lockdown, and the typical days move at once.
    """

    def __init__(self, counts: Floats, whole_days: Mask, weekdays: Ints, day_types: Ints) -> None:
        """`counts` is (S, D, T), NaN where unknown."""
        series_count, day_count, slot_count = counts.shape
        self.opened = np.pad(opening_days(np.nansum(counts, axis=2)), ((0, 0), (1, 0)))
        """(S, D + 1) each series' opening day, as known from the first so many days."""
        self.level = np.ones((series_count, day_count + 1), np.float32)
        """(S, D + 1) the product of the shifts in the first so many days. The means are of counts over it."""
        self.by_weekday = RunningMean(counts.shape, weekdays, memory=0.8)
        self.by_type = RunningMean(counts.shape, day_types, memory=0.85)
        self.by_any_day = RunningMean(counts.shape, np.zeros_like(weekdays), memory=0.8)
        self.expected = np.empty_like(counts)
        """(S, D, T) what was typical for each cell, judging by the days before it; NaN if nothing was."""
        self.is_first_of_type = self.by_type.latest[np.arange(day_count), day_types] < self.opened[:, :-1]
        """(S, D) such as a series' first Saturday, for which what was typical came from other kinds of day."""

        series, slots = np.arange(series_count)[:, None], np.arange(slot_count)
        strays = np.full((series_count, DAYS_COMPARED), np.nan)
        changes = np.ones((series_count, SHIFT_DAYS))
        for day in range(day_count):
            expected = self.expected[:, day] = self.look_up(series, np.array(day), slots, np.array(day))
            ordinary = np.where(whole_days[day] & ~is_suspect(counts[:, day], expected), counts[:, day], np.nan)
            both, opened = np.isfinite(ordinary + expected), self.opened[:, day + 1]
            stray = divide(np.abs(ordinary - expected).sum(axis=1, where=both), expected.sum(axis=1, where=both))
            by_chance = divide(np.sqrt(expected).sum(axis=1, where=both), expected.sum(axis=1, where=both))
            allowed = ODD_BEYOND * np.maximum(median_of_known(strays, axis=1), by_chance.clip(LEAST_STRAY))
            trust = np.nan_to_num(divide(allowed, stray) ** 2, nan=1).clip(LEAST_TRUST, 1)
            strays[:, day % DAYS_COMPARED] = stray

            counted, usual = (riders.sum(axis=1, where=both) + SHIFT_CUSHION for riders in (ordinary, expected))
            change = np.where(self.by_type.latest[day, day_types[day]] >= opened, counted / usual, 1)
            changes[:, day % SHIFT_DAYS] = change
            # One station's shift is more often a closure, which ends: the means follow that at their own pace.
            has_shifted = (changes > SHIFT_BEYOND).all(axis=1) | (changes < 1 / SHIFT_BEYOND).all(axis=1)
            shift = np.median(changes, axis=1) if has_shifted.mean() > 0.5 else np.ones(series_count)
            changes /= shift[:, None]
            self.level[:, day + 1] = self.level[:, day] * shift
            # The first days of a shift are taken in at no more than a few times the old level.
            scale = self.level[:, day + 1] * max(np.median(change / shift) / MOST_RISE, 1)
            for mean in (self.by_weekday, self.by_type, self.by_any_day):
                mean.add(day, ordinary / scale[:, None], trust[:, None], opened)

    def look_up(self, series: Ints, day: Ints, slot: Ints, days_known: Ints) -> Floats:
        """Typical riders in those cells, from the first `days_known` days alone."""
        where = (series, day, slot, days_known, self.opened[series, days_known])
        on_weekday, weight = self.by_weekday.look_up(*where)
        if np.isnan(on_type := self.by_type.look_up(*where)[0]).any():
            on_type = first_known(on_type, self.by_any_day.look_up(*where)[0])
        trust = weight / (weight + WEEKDAY_WEIGHT)
        return first_known(trust * on_weekday + (1 - trust) * on_type, on_type) * self.level[series, days_known]
