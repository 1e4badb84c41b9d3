"""Which days a question is about, and which days they should be compared with."""

from datetime import date
from typing import Literal

import numpy as np

from engine.data.arrays import Ints, Mask, Times
from engine.data.calendar import Calendar, DayType
from engine.data.dataset import Dataset
from engine.data.manifest import Record
from engine.data.panel import Panel
from engine.data.quality import is_open
from engine.data.timeline import weekdays

DayKind = Literal["all", "workdays", "days off"]
COMPARABLE_DAYS = 4
COMPARABLE_WITHIN = np.timedelta64(8, "W")


class Days(Record):
    first: date
    last: date
    kind: DayKind = "all"

    @classmethod
    def latest(cls, dataset: Dataset) -> "Days":
        """The last week of the data; for daily counts, the last four."""
        days = dataset.whole_days
        length = 28 if dataset.panel(dataset.station_targets[0]).timeline.is_daily else 7
        return cls(first=days[days > days[-1] - length][0].item(), last=days[-1].item())

    def spans(self, dates: Times) -> Mask:
        return (dates >= np.datetime64(self.first)) & (dates <= np.datetime64(self.last))

    def among(self, dates: Times, calendar: Calendar) -> Mask:
        is_workday = calendar.day_types(dates) == DayType.WORKDAY
        return self.spans(dates) & ((self.kind == "all") | (is_workday == (self.kind == "workdays")))

    def whole(self, dates: Times, is_whole: Mask, calendar: Calendar) -> Mask:
        """Fragments are left out, unless they are all that the data has."""
        return self.among(dates, calendar) & (is_whole | ~is_whole.any())


def comparable_days(panel: Panel, calendar: Calendar, chosen: Mask) -> dict[int, Ints]:
    """For each chosen day, the nearest other days of its weekday: whole, no holiday, the same stations open."""
    dates = panel.timeline.days
    open_count = is_open(panel).sum(axis=0)
    ordinary = panel.whole_days & ~calendar.is_holiday(dates) & ~chosen
    found: dict[int, Ints] = {}
    for day in np.flatnonzero(chosen):
        apart = np.abs(dates - dates[day])
        alike = (weekdays(dates) == weekdays(dates[day])) & (open_count == open_count[day])
        candidates = np.flatnonzero(ordinary & alike & (apart <= COMPARABLE_WITHIN))
        found[int(day)] = np.sort(candidates[np.argsort(apart[candidates], kind="stable")[:COMPARABLE_DAYS]])
    return found
