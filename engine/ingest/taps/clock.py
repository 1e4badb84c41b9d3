"""The times of taps, read in one way across all the tables of an import."""

import re
from collections.abc import Iterable

import pandas as pd

from engine.data.errors import Ambiguous
from engine.ingest.cells.clocks import parse_clock
from engine.ingest.cells.times import WrittenTimes, date_order
from engine.ingest.columns.roles import Holds, what_it_holds
from engine.ingest.formats.table import Table, convert
from engine.ingest.ledger import Ledger
from engine.ingest.options import ImportOptions

ENDS = ("entry_time", "exit_time")


class Clock:
    """A time that cannot be read is NaT."""

    def __init__(self, ledgers: list[Ledger], options: ImportOptions) -> None:
        self._options, self._order = options, _shared_date_order(ledgers, options)

    def of_taps(self, ledger: Ledger, rows: pd.DataFrame) -> pd.Series:
        roles = ledger.columns
        if "time" in roles:
            return self._times(ledger.table, rows, roles["time"])
        return self._times(ledger.table, rows, roles["date"], roles.get("hour"))

    def of_trips(self, ledger: Ledger, rows: pd.DataFrame) -> pd.DataFrame:
        """`entry_time, exit_time`"""
        roles, table = ledger.columns, ledger.table
        if not what_it_holds(table.sample[roles["entry_time"]]) & Holds.CLOCK:
            return pd.DataFrame({end: self._times(table, rows, roles[end]) for end in ENDS})
        if "date" not in roles:
            raise table.error("its times have no date. Add a date column, or name it with `--map date=COLUMN`.")
        ends = pd.DataFrame({end: self._times(table, rows, roles["date"], roles[end]) for end in ENDS})
        ends.loc[ends["exit_time"] < ends["entry_time"], "exit_time"] += pd.Timedelta(days=1)
        return ends

    def _times(self, table: Table, rows: pd.DataFrame, date: str, hour: str | None = None) -> pd.Series:
        times = WrittenTimes(rows[date]).on_local_clock(table, self._order, self._options)
        return times + convert(rows[hour], parse_clock, "m8[s]") if hour else times


def _shared_date_order(ledgers: list[Ledger], options: ImportOptions) -> str:
    """One file with a day past the 12th settles it for all, so read on until there is one."""
    question = None
    for ledger in ledgers:
        name = next(ledger.columns[role] for role in ("time", "date", "entry_time") if role in ledger.columns)
        for rows in _sample_then_all(ledger.table, name):
            dates = WrittenTimes(rows[name]).dates
            try:
                order = date_order(ledger.table, dates, options)
            except Ambiguous as error:
                question = question or error
                continue
            if options.date_order or any(moment.day_first != moment.month_first for moment in dates.values()):
                return order
            if not any(re.match(r"\d\d?[-/.]\d", text) for text in dates):
                break
    if question:
        raise question
    return "dmy"


def _sample_then_all(table: Table, column: str) -> Iterable[pd.DataFrame]:
    yield table.sample
    yield from table.chunks([column])
