"""Each station's riders on each date, with gaps left as gaps."""

from dataclasses import dataclass

import numpy as np

from engine.data import words
from engine.data.arrays import Floats, Times, divide, mean_of_known
from engine.data.calendar import Calendar
from engine.data.errors import NotEnoughData
from engine.data.panel import Panel, State
from engine.data.quality import is_open, suspect_counts

YEAR_DAYS = 365
YEAR_WEEKS = 52
MOST_YEARS = 6
FEWEST_DAYS = 14
LEAST_COUNTED_SHARE = 0.5
"""A day with gaps is scaled up to a whole one, if the rest usually carries this share of its riders."""


@dataclass(frozen=True, eq=False)
class DailyCounts:
    days: Times
    """(D,) every date up to the last whole day, in whole weeks, and at least a year of them."""
    counts: Floats
    """(S, D) NaN where unknown, and before a station opened; zero where it was closed."""

    @classmethod
    def of(cls, panel: Panel, calendar: Calendar) -> "DailyCounts":
        totals = np.where(is_open(panel), _whole_day_totals(panel, calendar), np.nan)
        is_usable = panel.whole_days & (totals > 0).any(axis=0)
        if is_usable.sum() < FEWEST_DAYS:
            raise NotEnoughData(
                f"The year ahead needs at least {FEWEST_DAYS} whole days of counts, and this dataset has "
                f"{words.count(is_usable.sum())}. Import more: a year shows the seasons, and 13 months show growth."
            )
        dates = panel.timeline.days[panel.whole_days]
        week_count = np.clip(np.ptp(dates).astype(int) // 7 + 1, YEAR_WEEKS + 1, MOST_YEARS * YEAR_WEEKS)
        days = dates[-1] - np.arange(7 * week_count)[::-1]
        positions = panel.timeline.find_days(days)
        is_known = (positions >= 0) & panel.whole_days[positions]
        return cls(days, np.where(is_known, totals[:, positions], np.nan))


def _whole_day_totals(panel: Panel, calendar: Calendar) -> Floats:
    """(S, the panel's days)"""
    counts = np.where(suspect_counts(panel, calendar), np.nan, panel.values)
    is_closed = panel.state == State.CLOSED
    is_known = np.isfinite(counts) | is_closed
    day_types = calendar.day_types(panel.timeline.days)
    counted_share = np.ones(counts.shape[:2])
    for day_type in np.unique(day_types):
        of_type = day_types == day_type
        profile = np.nan_to_num(mean_of_known(counts[:, of_type], axis=1))[:, None]
        counted = (profile * is_known[:, of_type]).sum(axis=2)
        counted_share[:, of_type] = divide(counted, profile.sum(axis=2), 1)
    is_whole = (counted_share >= LEAST_COUNTED_SHARE) & (np.isfinite(counts).any(axis=2) | is_closed.all(axis=2))
    return np.where(is_whole, divide(np.nansum(counts, axis=2), counted_share), np.nan)
