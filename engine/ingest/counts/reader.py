"""Reads a table of counts or OD, in any layout, as one record for each cell."""

from dataclasses import dataclass

import pandas as pd

from engine.data import words
from engine.data.panel import State
from engine.ingest.cells.numbers import is_blank, is_number, read_numbers
from engine.ingest.cells.spelling import parse_moment
from engine.ingest.columns.roles import is_unnamed
from engine.ingest.columns.vocabulary import split_direction
from engine.ingest.counts import counters, intervals
from engine.ingest.counts.keys import copies, row_keys, states_in
from engine.ingest.counts.totals import check_total_columns, set_aside_total_rows
from engine.ingest.formats.table import Table, convert, texts_in
from engine.ingest.layouts.layout import COUNT_ROLES, Layout
from engine.ingest.layouts.melting import melt
from engine.ingest.ledger import Ledger, open_ledger
from engine.ingest.options import ImportOptions
from engine.ingest.rows import has_repeats


@dataclass
class Counts:
    """What one table says about one target."""

    target: str
    records: pd.DataFrame
    """Columns `time`, the series' own, `value` and `state`, indexed by line. Each cell once."""
    interval: int
    ledger: Ledger
    is_from_taps: bool = False
    directory: pd.DataFrame | None = None
    """Columns `station, name, code, lat, lon`: what the table says of the stations that its records name."""

    @property
    def series(self) -> list[str]:
        return intervals.series_of(self.records)


def read_counts(table: Table, layout: Layout, options: ImportOptions) -> list[Counts]:
    if twice := [name for name in layout.counts if f"{name} (2)" in table.columns]:
        raise table.error(f"two columns are called '{twice[0]}'. Give each a name of its own, such as '08:00 exits'.")
    rows, ledger = open_ledger(table, layout.roles)
    rows = ledger.set_aside(rows, _is_remark(rows, layout), "remark with no count")
    values = read_numbers(table, rows[layout.counts + layout.totals], options.decimal, riders=True)
    details = _detail_columns(rows, layout)
    labels = [column for role, column in layout.roles.items() if role not in (*COUNT_ROLES, "state")]
    rows = set_aside_total_rows(rows, values[layout.counts], labels + details, ledger)
    if rows.empty:
        raise table.error("it has no counts but totals and remarks. Export the counts of each station.")
    values = values.loc[rows.index] if len(rows) < len(values) else values
    for target, columns in layout.counts_by_target.items():
        totals = [name for name in layout.totals if not layout.directed or split_direction(name)[1] == target]
        check_total_columns(values, columns, totals, ledger)

    keys = row_keys(table, rows, layout, options)
    is_copy = copies(table, keys.join(rows[details]), values[layout.counts], options, ledger)
    keys = ledger.set_aside(keys, is_copy, "duplicate")
    if is_copy.any():
        rows, values = rows[~is_copy], values[~is_copy]
    if "state" in layout.roles:
        keys["state"] = states_in(table, rows[layout.roles["state"]])

    found = []
    for target, records in melt(table, keys, values, layout, options).items():
        intervals.check_dates(records["time"], table)
        if counters.are_cumulative(records, rows[details], table, options):
            records, interval = counters.differences(records, rows[details], ledger)
        else:
            interval = intervals.find_interval(records["time"], table, options)
            records = _sum_breakdown(records, details, ledger)
        found.append(Counts(target, records, interval, ledger))
    targets = words.listing("OD trips" if counts.target == "od" else counts.target for counts in found)
    ledger.holds = f"{targets} {words.per(found[0].interval)}"
    if layout.across:
        ledger.holds += f", with {layout.across} across"
    return found


def _is_remark(rows: pd.DataFrame, layout: Layout) -> pd.Series:
    """A footnote or a heading: no count, and it does not say both when and where."""
    counts = layout.counts + layout.totals
    no_count = pd.Series(True, rows.index)
    for column in counts:
        no_count &= convert(rows[column], lambda text: not is_number(text), "bool", True)
    if not no_count.any():
        return no_count
    suspects, incomplete = rows[no_count], pd.Series(False, rows.index[no_count])
    for role, column in layout.roles.items():
        if role in ("time", "date"):
            incomplete |= convert(suspects[column], lambda text: not parse_moment(text), "bool", True)
        elif role in ("station", "origin", "destination"):
            incomplete |= suspects[column] == ""
    if layout.across == "dates":  # There a heading looks like a station without counts, but for its colon.
        blank = suspects[counts].map(is_blank).all(axis=1)
        incomplete |= blank & suspects.iloc[:, 0].str.contains(":")
    return incomplete.reindex(rows.index, fill_value=False)


def _detail_columns(rows: pd.DataFrame, layout: Layout) -> list[str]:
    """Further columns that may split a count, such as a gate or a ticket type. A row number does not."""
    taken = {*layout.roles.values(), *layout.counts, *layout.totals}
    spare = [column for column in rows if column not in taken and not is_unnamed(column)]
    return [
        column
        for column in spare
        if 1 < len(texts_in(rows[column])) + (rows[column] == "").any() <= max(len(rows) * 0.9, 20)
    ]


def _sum_breakdown(records: pd.DataFrame, details: list[str], ledger: Ledger) -> pd.DataFrame:
    cell = ["time", *intervals.series_of(records)]
    if not has_repeats(records[cell]):
        return records
    summed = intervals.sum_cells(records, needs_every_term=False)
    with_a_gap = records.loc[records["state"] == State.MISSING, cell].drop_duplicates()
    partial = len(with_a_gap) - int((summed["state"] == State.MISSING).sum())
    notes = [f"Rows for the same time and place were summed over {words.listing(details)}."] if details else []
    notes += [f"In {words.plural(partial, 'sum')}, some of those rows had no count."] if partial else []
    ledger.notes += [note for note in notes if note not in ledger.notes]
    return summed
