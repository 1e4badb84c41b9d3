"""Turns tables of taps, whatever their columns, into one stream for `pairing.sql`.

No message here quotes a cell, since any cell might be a card number.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.arrays import Ints, Mask
from engine.data.errors import Ambiguous, TooLarge
from engine.ingest.counts import MAX_STATIONS
from engine.ingest.ledger import Ledger
from engine.ingest.numbers import likeliest_decimal_mark, parse_number
from engine.ingest.options import ImportOptions
from engine.ingest.roles import Holds, what_it_holds
from engine.ingest.spelling import parse_clock
from engine.ingest.table import Table, convert, texts_in
from engine.ingest.taps.columns import sole_action
from engine.ingest.times import WrittenTimes, date_order
from engine.ingest.vocabulary import known_action, which_action

MAX_ACTION_CODES = 100
MAX_TICKETS = 500
LINES_PER_TABLE = 2**40
NO_LINE = -1
SCHEMA = pa.schema(
    {"card": pa.large_string(), "apart": pa.int64(), "tap": pa.int64(), "fare": pa.int32(), "line": pa.int64()}
)
"""Taps belong together if their `card` and `apart` are both the same. `pairing.sql` explains `tap`."""
FARE_UNITS = 1000
"""Fares are held in thousandths, so that every engine's sums are exact."""


class Action(IntEnum):
    """In the order in which taps of one second are taken."""

    EXIT = 1
    ALIGHTING = 2
    """The end of a trip that came as one row. It is there only for a bus tap to follow."""
    ENTRY = 3
    BUS = 4


@dataclass
class Codebook:
    """Small numbers for names. The empty name is 0."""

    limit: int
    what: str
    codes: dict[Hashable, int] = field(default_factory=lambda: {"": 0})

    def encode(self, table: Table, column: pd.Series, rows: Mask | None = None) -> Ints:
        """Only the names in `rows` get a number."""
        for name in texts_in(column if rows is None else column[rows]):
            self.codes.setdefault(name, len(self.codes))
        if len(self.codes) > self.limit + 1:
            raise TooLarge(
                f"{table.name}: column '{column.name}' has more than {self.limit:,} {self.what}s. Name the right "
                f"column with --map {self.what}=COLUMN."
            )
        known = np.array([self.codes.get(name, 0) for name in column.cat.categories], np.int16)
        return known[column.cat.codes] if rows is None else known[column.cat.codes] * rows

    @property
    def names(self) -> pd.Series:
        return pd.Series(list(self.codes), dtype="category")


class Stager:
    def __init__(self, tables: list[tuple[Table, dict[str, str]]], options: ImportOptions) -> None:
        self.options = options
        self.ledgers = [Ledger(table, roles, rows_read=0) for table, roles in tables]
        self.stations, self.tickets = Codebook(MAX_STATIONS, "station"), Codebook(MAX_TICKETS, "ticket")
        self._codes: dict[str, tuple[Ledger, str | None]] = {}
        self._order = self._date_order()

    @property
    def has_exits(self) -> bool:
        """Once all the batches have been read."""
        sole = [sole_action(ledger.table) for ledger in self.ledgers if "action" not in ledger.columns]
        has_trips = any("exit_time" in ledger.columns for ledger in self.ledgers)
        return has_trips or "exit" in [*sole, *(action for _, action in self._codes.values())]

    def batches(self) -> Iterator[pa.RecordBatch]:
        for number, ledger in enumerate(self.ledgers):
            roles = ledger.columns
            self._check_actions(ledger, ledger.table.sample, is_complete=False)
            for rows in ledger.table.chunks(list(dict.fromkeys(roles.values())), roles.get("card")):
                ledger.rows_read += len(rows)
                taps = (
                    self._trip_taps(ledger, rows, number) if "entry_time" in roles else self._taps(ledger, rows, number)
                )
                yield from taps
            if not ledger.rows_read:
                raise ledger.table.error("it has a header but no rows. Export it again with its data.")
        self._check_actions(self.ledgers[0], None, is_complete=True)

    def _taps(self, ledger: Ledger, rows: pd.DataFrame, number: int) -> Iterator[pa.RecordBatch]:
        roles, table = ledger.columns, ledger.table
        times = self._times(table, rows, roles.get("time"), roles.get("date"), roles.get("hour"))
        rows, times = _readable(ledger, rows, times, times.isna())
        if "action" in roles:
            self._check_actions(ledger, rows, is_complete=False)
            actions = convert(rows[roles["action"]], lambda code: _number(self._codes[code][1]), "int8", 0).to_numpy()
            if not actions.all():
                for code, lines in (
                    rows.index[actions == 0].groupby(rows[roles["action"]][actions == 0].astype("str")).items()
                ):
                    ledger.record(lines, f"other, not travel ({code or 'no action'})")
                rows, times, actions = rows[actions > 0], times[actions > 0], actions[actions > 0]
        else:
            actions = np.full(len(rows), _number(sole_action(table)), np.int8)
        lines = number * LINES_PER_TABLE + rows.index.to_numpy()
        at_gate = actions != Action.BUS  # A bus tap's "station" is its route.
        stations = (
            self.stations.encode(table, rows[roles["station"]], at_gate)
            if "station" in roles
            else np.zeros(len(rows), np.int16)
        )
        (tickets, fares), (cards, apart) = self._tariff(ledger, rows), _cards(rows, roles, lines)
        yield pa.record_batch([cards, apart, _packed(times, actions, stations, tickets), fares, lines], SCHEMA)

    def _trip_taps(self, ledger: Ledger, rows: pd.DataFrame, number: int) -> Iterator[pa.RecordBatch]:
        """A row's two taps share a card of their own, so no other row can come between them."""
        roles, table = ledger.columns, ledger.table
        clocks_only = what_it_holds(table.sample[roles["entry_time"]]) & Holds.CLOCK
        if clocks_only and "date" not in roles:
            raise table.error("its times have no date. Add a date column, or name it with --map date=COLUMN.")
        ends = pd.DataFrame(
            {
                end: self._times(table, rows, None, roles["date"], roles[end])
                if clocks_only
                else self._times(table, rows, roles[end], None, None)
                for end in ("entry_time", "exit_time")
            }
        )
        if clocks_only:
            ends.loc[ends["exit_time"] < ends["entry_time"], "exit_time"] += pd.Timedelta(days=1)
        rows, ends = _readable(ledger, rows, ends, ends.isna().all(axis=1))
        lines, (tickets, fares) = number * LINES_PER_TABLE + rows.index.to_numpy(), self._tariff(ledger, rows)
        origin, destination = (self.stations.encode(table, rows[roles[end]]) for end in ("origin", "destination"))
        cards, apart = _cards(rows, roles, lines)
        trip = pd.util.hash_pandas_object(ends.assign(origin=origin, destination=destination, apart=apart), index=False)
        entered = ends["entry_time"].notna().to_numpy()

        def taps(action: Action, times: pd.Series, stations: Ints, apart: Ints, is_main: Mask) -> pa.RecordBatch:
            """The row's line and fare go with one of its taps."""
            columns = [
                cards,
                apart,
                _packed(times, np.int8(action), stations, tickets),
                fares * is_main,
                np.where(is_main, lines, NO_LINE),
            ]
            return pa.record_batch(columns, SCHEMA).filter(times.notna().to_numpy())

        yield taps(Action.ENTRY, ends["entry_time"], origin, trip.to_numpy().view(np.int64), entered)
        yield taps(Action.EXIT, ends["exit_time"], destination, trip.to_numpy().view(np.int64), ~entered)
        if "card" in roles and len(self.ledgers) > 1:
            yield taps(Action.ALIGHTING, ends["exit_time"], destination, apart, np.zeros(len(rows), bool))

    def _times(
        self, table: Table, rows: pd.DataFrame, time: str | None, date: str | None, hour: str | None
    ) -> pd.Series:
        times = WrittenTimes(rows[time or date]).on_local_clock(table, self._order, self.options)
        if hour and not time:
            times += convert(rows[hour], parse_clock, "m8[s]")
        return times

    def _tariff(self, ledger: Ledger, rows: pd.DataFrame) -> tuple[Ints, Ints]:
        """Each row's ticket and fare."""
        roles = ledger.columns
        tickets: Ints = np.zeros(len(rows), np.int16)
        fares: Ints = np.zeros(len(rows), np.int32)
        if "ticket" in roles:
            tickets = self.tickets.encode(ledger.table, rows[roles["ticket"]])
        if "fare" in roles:
            fares = _fares(rows[roles["fare"]], self.options.decimal or _usual_decimal(ledger.table, roles["fare"]))
        return tickets, fares

    def _date_order(self) -> str:
        """One file with a day past the 12th settles it for all, so read on until there is one."""
        question = None
        for ledger in self.ledgers:
            name = next(ledger.columns[role] for role in ("time", "date", "entry_time") if role in ledger.columns)
            for rows in _sample_then_all(ledger.table, name):
                dates = WrittenTimes(rows[name]).dates
                try:
                    order = date_order(ledger.table, dates, self.options)
                except Ambiguous as error:
                    question = question or error
                    continue
                if self.options.date_order or any(moment.day_first != moment.month_first for moment in dates.values()):
                    return order
                if not any(re.match(r"\d\d?[-/.]\d", text) for text in dates):
                    break
        if question:
            raise question
        return "dmy"

    def _check_actions(self, ledger: Ledger, rows: pd.DataFrame | None, *, is_complete: bool) -> None:
        """Once entry and exit are both known, any other code is not travel. Until then it is asked about."""
        if rows is not None and "action" in ledger.columns:
            column = ledger.columns["action"]
            for code in texts_in(rows[column]):
                self._codes.setdefault(code, (ledger, known_action(code, self.options)))
            if len(self._codes) > MAX_ACTION_CODES:
                raise ledger.table.error(
                    f"column '{column}' has too many values to be the action. Name that with --map action=COLUMN."
                )
        unknown = [
            code for code, (source, action) in self._codes.items() if not action and code != source.columns["action"]
        ]
        known = {action for _, action in self._codes.values()} | set(self.options.values)
        if unknown and not {"entry", "exit"} <= known and (is_complete or not known - {None}):
            source = self._codes[unknown[0]][0]
            raise which_action(source.table, source.columns["action"], sorted(unknown))


def _number(action: str | None) -> int:
    return {"entry": Action.ENTRY, "exit": Action.EXIT, "bus": Action.BUS}.get(action or "", 0)


def _usual_decimal(table: Table, column: str) -> str:
    return likeliest_decimal_mark(map(_amount, texts_in(table.sample[column])))


def _amount(fare: str) -> str:
    """Less its currency, and the sign of a debit."""
    return re.sub(r"^\D+|\D+$", "", "0" + fare if fare[:1] in ".," else fare)


def _fares(column: pd.Series, mark: str) -> Ints:
    fares = convert(column, lambda fare: parse_number(_amount(fare), mark), "float64").to_numpy()
    return (np.where(fares < 2**31 / FARE_UNITS, fares, 0) * FARE_UNITS).round().astype(np.int32)


def _cards(rows: pd.DataFrame, roles: dict[str, str], lines: Ints) -> tuple[pa.Array, Ints]:
    """A tap with no card is kept apart from all others: it is counted, and never paired."""
    texts = rows[roles["card"]].astype("str") if "card" in roles else pd.Series("", rows.index, "str")
    cards = pc.ascii_trim_whitespace(pa.table({"card": texts})["card"].combine_chunks())
    return cards, lines * (pc.binary_length(cards).to_numpy() == 0)


def _packed(times: pd.Series, actions: Ints | np.int8, stations: Ints, tickets: Ints) -> Ints:
    seconds = times.to_numpy("M8[s]").view(np.int64)
    return (seconds << 24) + ((actions.astype(np.int32) << 21) + (stations.astype(np.int32) << 9) + tickets)


def _sample_then_all(table: Table, column: str) -> Iterable[pd.DataFrame]:
    yield table.sample
    yield from table.chunks([column])


def _readable(
    ledger: Ledger, rows: pd.DataFrame, times: pd.Series, has_no_time: pd.Series
) -> tuple[pd.DataFrame, pd.Series]:
    if not has_no_time.any():
        return rows, times
    lost = rows[has_no_time]
    is_empty = (lost == "").all(axis=1)
    is_header = lost.apply(lambda column: column.isin([column.name, f"\ufeff{column.name}"])).all(axis=1)
    ledger.record(lost.index[is_empty], "empty row")
    ledger.record(lost.index[is_header], "repeated header")
    ledger.record(lost.index[~is_empty & ~is_header], "unreadable: no time")
    return rows[~has_no_time], times[~has_no_time]
