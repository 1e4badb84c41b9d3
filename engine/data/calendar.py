"""What kind of day each date is."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from engine.data.arrays import Ints, Mask, Times
from engine.data.timeline import weekdays
from engine.data.undated import TypicalDay

SUNDAY = 6


class DayType(IntEnum):
    WORKDAY = 0
    SATURDAY = 1
    SUNDAY_OR_HOLIDAY = 2


@dataclass(frozen=True, eq=False)
class Calendar:
    holidays: dict[np.datetime64, str] = field(default_factory=dict)
    """The name of each public holiday, by date."""
    typical: dict[np.datetime64, TypicalDay] = field(default_factory=dict)
    """For counts with no dates, the day that each date stands in for. Earlier periods come first."""

    def is_holiday(self, days: Times) -> Mask:
        return np.isin(days, np.array(list(self.holidays), "M8[D]"))

    def weekdays(self, days: Times) -> Ints:
        """Monday is 0, and a holiday counts as a Sunday."""
        return np.where(self.is_holiday(days), SUNDAY, weekdays(days))

    def day_types(self, days: Times) -> Ints:
        """A `DayType` for each day."""
        return types_of(self.weekdays(days))

    def is_workday(self, days: Times) -> Mask:
        return self.day_types(days) == DayType.WORKDAY


def types_of(weekdays: Ints) -> Ints:
    """The `DayType` of each of a `Calendar`'s weekdays."""
    return np.maximum(weekdays - 4, DayType.WORKDAY)
