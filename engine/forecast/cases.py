"""The one place that decides what a forecast may know.

A forecaster never sees a Panel. It is handed `Cases`, and every method of `Cases` reads at or before
the last cell that was known at each case's own origin. So thousands of origins are forecast in one
vectorised call, and none of them can see its future.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from engine.data.arrays import Floats, Ints, Mask, first_known
from engine.data.dataset import RELATED, Dataset
from engine.data.manifest import Target
from engine.data.panel import Panel
from engine.data.timeline import minutes
from engine.forecast.signal import Signal, ratio
from engine.forecast.surroundings import Surroundings

OD_DELAY_MINUTES = 60
"""Riders who entered this recently may not have tapped out, so their destination is unknown."""
WEEKS_TO_LOOK_BACK = 8


@dataclass(frozen=True, eq=False)
class Source:
    """A signal as the target's cases see it."""

    signal: Signal
    rows: Ints
    """(S,) the signal's row for each of the target's series, or -1."""
    known: Ints
    """(D * T,) the signal's last known cell when each of the target's cells begins, or -1."""


@dataclass(frozen=True, eq=False)
class History:
    panel: Panel
    surroundings: Surroundings
    own: Source
    related: Source | None
    """Exits for entries, the origin's entries for OD, and so on."""

    @classmethod
    def of(cls, dataset: Dataset, target: Target, panel: Panel) -> "History":
        """`panel` is the target's, perhaps extended into the future."""
        origins = panel.timeline.times
        delay = minutes(OD_DELAY_MINUTES if target == "od" else 0)
        known = panel.timeline.last_cell_ended_by(origins - delay)
        own = Source(Signal(panel, dataset.calendar), np.arange(len(panel.series)), known)
        if RELATED[target] not in dataset.targets:
            return cls(panel, Surroundings(dataset, panel), own, None)
        other = dataset.panel(RELATED[target])
        known = other.timeline.last_cell_ended_by(origins)
        # A part that ended long ago says nothing about now.
        known[origins - other.timeline.times[known] > np.timedelta64(4, "D")] = -1
        rows = other.names.get_indexer(panel.series.iloc[:, 0])
        return cls(panel, Surroundings(dataset, panel), own, Source(Signal(other, dataset.calendar), rows, known))


@dataclass(frozen=True, eq=False)
class Recent:
    """What one signal showed up to each case's origin. Results are (N,), NaN where unknown."""

    signal: Signal
    row: Ints
    last: Ints

    def ratio(self, lag: int = 0) -> Floats:
        """Count over typical, `lag` intervals before the last known one."""
        return self.read(self.signal.ratios, lag)

    def count(self, lag: int = 0) -> Floats:
        return self.read(self.signal.counts, lag)

    def typical(self, lag: int = 0) -> Floats:
        return self.read(self.signal.expected, lag)

    def running_ratios(self) -> list[Floats]:
        """From quick to slow."""
        return [self.read(self.signal.running_ratios(span)) for span in self.signal.spans]

    def network_ratio(self, lag: int = 0) -> Floats:
        return replace(self, row=np.zeros_like(self.row)).read(self.signal.network_ratios, lag)

    def level(self) -> Floats:
        """The mean count so far."""
        return self.read(self.signal.levels)

    def latest_count(self) -> Floats:
        """Looking back over any gap."""
        return replace(self, last=np.minimum(self.signal.last_counted[self.row, self.last], self.last)).count()

    def read(self, array: Floats, lag: int = 0) -> Floats:
        assert lag >= 0, "that would be the future"
        cell = self.last - lag
        return np.where((cell >= 0) & (self.row >= 0), array[self.row, cell.clip(0)], np.nan)


@dataclass(frozen=True, eq=False)
class Cases:
    """N things to forecast: a series at a cell, `step` intervals ahead. Results are (N,)."""

    _history: History
    series: Ints
    cell: Ints
    step: Ints
    """1 is the interval that begins at the origin."""

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, which: slice | Ints | Mask) -> "Cases":
        return Cases(self._history, self.series[which], self.cell[which], self.step[which])

    def chunks(self, size: int) -> Iterator["Cases"]:
        return (self[start : start + size] for start in range(0, len(self), size))

    @cached_property
    def own(self) -> Recent:
        return self._recent(self._history.own)

    @cached_property
    def related(self) -> Recent | None:
        return self._recent(self._history.related) if self._history.related else None

    @cached_property
    def typical(self) -> Floats:
        """Riders on a typical day like this one. Never NaN: a series with no such day has its latest count."""
        typical = self.own.signal.typical.look_up(self.series, self._day, self._slot, self._days_known)
        if np.isnan(typical).any():
            is_new = self._days_known <= self.own.signal.typical.opened[self.series, self._days_known] + 1
            typical = first_known(typical, np.where(is_new, self.own.latest_count(), 0), 0.0)
        return typical.astype(np.float32)

    @property
    def minute_of_day(self) -> Ints:
        return self.own.signal.timeline.slots[self._slot]

    @property
    def weekday(self) -> Ints:
        """Monday is 0, and a holiday counts as a Sunday."""
        return self.own.signal.weekdays[self._day]

    @property
    def names(self) -> pd.Index:
        """(S,) every series of the data, which `series` indexes."""
        return self._history.panel.names

    @property
    def places(self) -> Floats | None:
        """(S, 2) km east and north, the origin's for OD; NaN for a station without coordinates."""
        return self._history.surroundings.places

    @property
    def neighbours(self) -> sparse.csr_array:
        """(S, S) each row shares one among the next stations along; a series with none is its own neighbour."""
        return self._history.surroundings.neighbours

    def attributes(self) -> dict[str, Floats]:
        """Standardised facts about the station, the origin's for OD; NaN where unknown."""
        return {name: values[self.series] for name, values in self._history.surroundings.attributes.items()}

    def conditions(self) -> dict[str, Floats]:
        """Weather, events and holidays at the case's own cell, each scaled to about one; NaN where unknown.

        The weather is as recorded, so a backtest has it as if it had been forecast perfectly.
        """
        return self._history.surroundings.conditions(self.series, self.cell)

    def last_week(self) -> Floats:
        """The count at this clock time in the latest week that has one, by the calendar."""
        timeline, counts = self.own.signal.timeline, np.full(len(self), np.nan, np.float32)
        for weeks in range(1, WEEKS_TO_LOOK_BACK + int(self.step.max(initial=0)) // len(timeline.slots) // 5 + 1):
            day = timeline.find_days(timeline.days - 7 * weeks)[self._day]
            counts = first_known(counts, self._at_this_time(self.own.signal.counts, day))
            if not np.isnan(counts).any():
                break
        return counts

    def last_week_ratio(self) -> Floats:
        return ratio(self.last_week(), self.typical)

    def last_day_ratio(self) -> Floats:
        """How unusual this clock time was on the latest day on which it is known."""
        day = (self.own.last - self._slot) // len(self.own.signal.timeline.slots)
        return self._at_this_time(self.own.signal.ratios, day)

    @cached_property
    def _day(self) -> Ints:
        return self.cell // len(self.own.signal.timeline.slots)

    @cached_property
    def _slot(self) -> Ints:
        return self.cell % len(self.own.signal.timeline.slots)

    @cached_property
    def _days_known(self) -> Ints:
        return (self.own.last + 1) // len(self.own.signal.timeline.slots)

    def _recent(self, source: Source) -> Recent:
        return Recent(source.signal, source.rows[self.series], source.known[self.cell - self.step + 1])

    def _at_this_time(self, array: Floats, day: Ints) -> Floats:
        cell = day * len(self.own.signal.timeline.slots) + self._slot
        return replace(self.own, last=np.where(cell <= self.own.last, cell, -1)).read(array)


@dataclass(frozen=True)
class Examples:
    """Past cases with their answers, to learn from."""

    cases: Cases
    actual: Floats
