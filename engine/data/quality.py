"""Which recorded counts are not ordinary service: those before a station opened, and suspect zeros."""

import numpy as np

from engine.data.arrays import Floats, Ints, Mask, first_known, median_of_known
from engine.data.calendar import Calendar
from engine.data.panel import Panel

OPENING_JUMP = 20
"""A station opens on a day with this many times the riders of any day before."""
STRAY_SHARE = 0.05
"""Before it opens, its stray riders (staff, trial runs) stay under this share of a middling station's."""
SUSPECT_BELOW = 20
"""A zero is suspect where at least this many riders are usual: chance gives one in 500 million."""


def opening_days(daily_totals: Floats) -> Ints:
    """(S, D) the day on which each series opened, as far as is known by the end of each day; else 0."""
    most_before = np.zeros_like(daily_totals)
    most_before[:, 1:] = np.maximum.accumulate(daily_totals, axis=1)[:, :-1]
    middling = np.median(daily_totals, axis=0)
    opens = (daily_totals > OPENING_JUMP * (most_before + 1)) & (most_before <= STRAY_SHARE * middling)
    return np.maximum.accumulate(np.where(opens, np.arange(daily_totals.shape[1]), 0), axis=1)


def is_open(panel: Panel) -> Mask:
    """(S, D) False before the series opened."""
    if panel.timeline.is_undated:
        return np.ones(panel.daily_totals.shape, bool)
    return np.arange(len(panel.timeline.days)) >= opening_days(panel.daily_totals)[:, -1:]


def is_suspect(counts: Floats, usual: Floats) -> Mask:
    return (counts == 0) & (usual >= SUSPECT_BELOW)


def ordinary_counts(panel: Panel) -> Floats:
    """(S, D, T) observed counts of whole days on which the series was open; NaN elsewhere."""
    return np.where((is_open(panel) & panel.whole_days)[:, :, None], panel.measured(), np.nan)


def usual_counts(panel: Panel, calendar: Calendar) -> Floats:
    """(S, D, T) the median at that clock time over all days of the same type. Not for forecasts."""
    counts, types = ordinary_counts(panel), calendar.day_types(panel.timeline.days)
    on_any_day = median_of_known(counts, axis=1)
    usual = np.empty_like(counts)
    for kind in np.unique(types):
        median = median_of_known(counts[:, types == kind], axis=1)
        usual[:, types == kind] = first_known(median, on_any_day)[:, None]
    return usual


def suspect_counts(panel: Panel, calendar: Calendar) -> Mask:
    """(S, D, T) zeros that are more likely a failed gate than an empty station."""
    if panel.timeline.is_undated:
        return np.zeros(panel.values.shape, bool)
    return is_suspect(panel.measured(), usual_counts(panel, calendar)) & is_open(panel)[:, :, None]
