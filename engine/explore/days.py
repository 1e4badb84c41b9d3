"""Which days a question is about, and which part of them."""

from datetime import date
from typing import Literal

import numpy as np

from engine.data.arrays import Mask, Times, or_all
from engine.data.calendar import Calendar
from engine.data.dataset import Dataset
from engine.data.record import Record
from engine.data.timeline import DAY

DayKind = Literal["all", "workdays", "days off"]
DayPart = Literal["all day", "morning", "afternoon", "evening"]
PARTS: dict[DayPart, tuple[int, int]] = {
    "all day": (0, 2 * DAY),
    "morning": (0, 12 * 60),
    "afternoon": (12 * 60, 17 * 60),
    "evening": (17 * 60, 2 * DAY),
}
"""From and until which minute after the service date's midnight."""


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
        is_workday = calendar.is_workday(dates)
        return self.spans(dates) & ((self.kind == "all") | (is_workday == (self.kind == "workdays")))

    def whole(self, dates: Times, is_whole: Mask, calendar: Calendar) -> Mask:
        """Fragments are left out, unless they are all that the data has."""
        return self.among(dates, calendar) & or_all(is_whole)

    def beside(self, dates: Times) -> "Days":
        """A period to compare with: as long, on the same weekdays; the latest before it among `dates`, or the next."""
        first, last = np.array([self.first, self.last], "M8[D]")
        step = 7 * ((last - first).astype(int) // 7 + 1)
        reach = np.arange(1, np.ptp(np.append(dates, first)).astype(int) // step + 2) * step
        for shift in (*-reach, *reach):
            if len(found := dates[(dates >= first + shift) & (dates <= last + shift)]):
                return Days(first=found[0].item(), last=found[-1].item(), kind=self.kind)
        return self
