"""The simulator's time: whole minutes after the service date's midnight."""

import datetime as dt
from dataclasses import dataclass

from engine.data.timeline import DAY

HORIZON = 2 * DAY
"""Trains run on after the last rider has entered, until the queues are gone or this minute comes."""


@dataclass(frozen=True)
class ServiceDay:
    date: dt.date
    starts: int
    """A clock time before this minute is on the next date."""
    is_workday: bool

    def minute(self, time: dt.time) -> int:
        minute = time.hour * 60 + time.minute
        return minute + DAY * (minute < self.starts)

    def window(self, start: dt.time, minutes: int) -> slice:
        return slice(self.minute(start), self.minute(start) + minutes)

    def moment(self, minute: int) -> dt.datetime:
        return dt.datetime.combine(self.date, dt.time()) + dt.timedelta(minutes=int(minute))
