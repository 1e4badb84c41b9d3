"""One panel's counts against what was typical, cell by cell. No entry depends on a later cell."""

from functools import cached_property

import numpy as np
from scipy.signal import lfilter

from engine.data.arrays import Floats, Ints
from engine.data.calendar import Calendar
from engine.data.panel import Panel
from engine.data.timeline import DAY
from engine.forecast.typical import TypicalDays

CUSHION = 3.0
"""Riders added to both sides of a ratio, so that 2 riders against a typical 0.1 is not a twentyfold rise."""


def ratio(counts: Floats, typical: Floats) -> Floats:
    return (counts + CUSHION) / (typical + CUSHION)


class Signal:
    """Arrays are (S, D * T), and NaN where the count or its typical value is unknown."""

    def __init__(self, panel: Panel, calendar: Calendar) -> None:
        self.timeline = panel.timeline
        self.weekdays = calendar.weekdays(self.timeline.days)
        # Repairs are left out: they were made with hindsight.
        counts = panel.measured().astype(np.float32)
        self.typical = TypicalDays(counts, panel.whole_days, self.weekdays, calendar.day_types(self.timeline.days))
        self.counts = counts.reshape(len(counts), -1)
        self.expected = self.typical.expected.reshape(self.counts.shape)
        self._running: dict[float, Floats] = {}

    @cached_property
    def ratios(self) -> Floats:
        return ratio(self.counts, self.expected)

    @cached_property
    def network_ratios(self) -> Floats:
        """(1, D * T) all series together."""
        counts, expected = self._paired()
        return ratio(counts.sum(axis=0, keepdims=True), expected.sum(axis=0, keepdims=True))

    @cached_property
    def levels(self) -> Floats:
        """The mean count of each series up to each cell."""
        return (
            np.nancumsum(self.counts, axis=1, dtype=float) / np.isfinite(self.counts).cumsum(axis=1).clip(1)
        ).astype(np.float32)

    @cached_property
    def last_counted(self) -> Ints:
        """The latest cell with a count, up to each cell; or 0."""
        cells = np.arange(self.counts.shape[1], dtype=np.int32)
        return np.maximum.accumulate(np.where(np.isfinite(self.counts), cells, 0), axis=1)

    def running_ratios(self, span: float) -> Floats:
        """Over roughly the last `span` intervals, the busy ones counting for more."""
        if span not in self._running:
            feedback = np.array([1, 1 / span - 1], np.float32)
            self._running[span] = ratio(*(lfilter(np.ones(1, np.float32), feedback, part) for part in self._paired()))
        return self._running[span]

    @property
    def spans(self) -> tuple[float, ...]:
        """From a moment's mood to the level of the last week."""
        slots = len(self.timeline.slots)
        return (3, 8, 30) if self.timeline.interval == DAY else (3, 8, max(slots * 0.7, 12), max(slots * 4, 40))

    def _paired(self) -> tuple[Floats, Floats]:
        both = np.isfinite(self.ratios)
        return np.where(both, self.counts, 0), np.where(both, self.expected, 0)
