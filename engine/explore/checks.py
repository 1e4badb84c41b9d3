"""What looks wrong, or worth knowing, in a dataset's counts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.arrays import Floats, divide, stretches
from engine.data.dataset import Dataset
from engine.data.manifest import Target
from engine.data.panel import Panel, State
from engine.data.quality import is_open, suspect_counts, usual_counts
from engine.data.timeline import minutes

STUCK_INTERVALS, STUCK_AT_LEAST = 6, 15
"""This many equal counts in a row, each of at least so many riders, do not happen by chance."""
SPIKE_FACTOR, SPIKE_RIDERS = 4, 200
NETWORK_IMBALANCE, STATION_IMBALANCE = 0.05, 0.35


@dataclass(frozen=True)
class Finding:
    kind: str
    station: str
    text: str
    riders: float
    """How many it concerns, to rank it by."""


def findings(dataset: Dataset) -> list[Finding]:
    """Those that concern the most riders come first."""
    found = list(_imbalances(dataset))
    for at, target in enumerate(dataset.station_targets):
        panel = dataset.panel(target)
        usual = np.nan_to_num(usual_counts(panel, dataset.calendar))
        found += [*_gaps(dataset, target, usual), *_stuck(panel, target), *_spikes(panel, target, usual)]
        found += [] if at else [*_openings(panel), *_absent_days(panel)]
    return sorted(found, key=lambda finding: -finding.riders)


def coverage(dataset: Dataset, target: Target) -> pd.DataFrame:
    """Stations in line order by every date in the span: the share of intervals in service that have a count.

    NaN where the station was closed, or the day is absent.
    """
    panel = dataset.panel(target)
    counted = panel.observed.sum(axis=2) * is_open(panel)
    shares = divide(counted, counted + ((panel.state == State.MISSING) | (panel.state == State.REPAIRED)).sum(axis=2))
    days = panel.timeline.days
    table = pd.DataFrame(shares, panel.names, days).loc[
        dataset.in_line_order(panel.names), panel.whole_days | ~panel.whole_days.any()
    ]
    return table.reindex(columns=pd.date_range(table.columns[0], table.columns[-1]))


def _when(panel: Panel, start: int, end: int) -> str:
    times, interval = panel.timeline.times, panel.timeline.interval
    return words.during(times[start], times[end - 1] + minutes(interval), interval)


def _gaps(dataset: Dataset, target: Target, usual: Floats) -> Iterator[Finding]:
    panel = dataset.panel(target)
    usual = usual.reshape(len(usual), -1)
    zeros = (panel.values == 0).reshape(usual.shape)
    suspect = suspect_counts(panel, dataset.calendar).reshape(usual.shape)
    for kind, flags, verb in (
        ("Missing", panel.missing.reshape(usual.shape), "has no count of"),
        ("Zero when busy", zeros, "reports zero"),
    ):
        for row, start, end in _largest(flags, usual * (suspect | ~zeros)):
            riders, name = usual[row, start:end].sum(), panel.names[row]
            text = (
                f"{name} {verb} {words.riders(target)} {_when(panel, start, end)}, when about "
                f"{words.count(round(riders))} are usual."
            )
            yield Finding(kind, name, text, riders)


def _largest(flags: np.ndarray, riders: Floats, most: int = 100) -> Iterator[tuple[int, int, int]]:
    """The stretches with the most riders, if they have any."""
    rows, starts, ends = stretches(flags)
    running = np.pad(np.cumsum(riders, axis=1), ((0, 0), (1, 0)))
    sizes = running[rows, ends] - running[rows, starts]
    return ((rows[at], starts[at], ends[at]) for at in np.argsort(-sizes, kind="stable")[:most] if sizes[at] > 0)


def _stuck(panel: Panel, target: Target) -> Iterator[Finding]:
    counts = panel.measured().reshape(len(panel.names), -1)
    repeats = (np.diff(counts, axis=1) == 0) & (counts[:, 1:] >= STUCK_AT_LEAST)
    for row, start, end in _largest(repeats, np.nan_to_num(counts[:, 1:])):
        if end - start + 1 >= STUCK_INTERVALS:
            name, value = panel.names[row], counts[row, start]
            text = (
                f"{name} reports exactly {words.count(value)} {words.riders(target)} {end - start + 1} times in a "
                f"row, {_when(panel, start, end + 1)}."
            )
            yield Finding("Stuck value", name, text, value * (end - start + 1))


def _spikes(panel: Panel, target: Target, usual: Floats) -> Iterator[Finding]:
    counts, usual = (np.nan_to_num(array).reshape(len(usual), -1) for array in (panel.measured(), usual))
    for row, start, end in _largest(counts > SPIKE_FACTOR * usual + SPIKE_RIDERS, counts - usual):
        name, seen, expected = panel.names[row], counts[row, start:end].sum(), usual[row, start:end].sum()
        text = (
            f"{name} has {words.count(seen)} {words.riders(target)} {_when(panel, start, end)}, when about "
            f"{words.count(round(expected))} are usual."
        )
        yield Finding("Spike", name, text, seen - expected)


def _openings(panel: Panel) -> Iterator[Finding]:
    in_service = is_open(panel) & (panel.observed | panel.missing).any(axis=2)
    first = in_service.argmax(axis=1)
    for day in map(int, np.unique(first[first > panel.whole_days.argmax()])):
        names = panel.names[first == day]
        text = (
            f"{words.listing(names, 3)} opened on {words.day(panel.timeline.days[day], year=True)}; earlier days "
            "count as closed."
        )
        yield Finding("New station", ", ".join(names), text, panel.daily_totals[first == day, day].sum())


def _absent_days(panel: Panel) -> Iterator[Finding]:
    days = panel.timeline.days[panel.whole_days]
    for at in np.flatnonzero(np.diff(days) > np.timedelta64(3, "D")):  # A shorter gap may be a weekend.
        text = f"There is no data from {words.span(days[at] + 1, days[at + 1] - 1)}. Those days are absent, not zero."
        yield Finding(
            "Absent days", "", text, panel.daily_totals.sum(axis=0).mean() * ((days[at + 1] - days[at]).astype(int) - 1)
        )


def _imbalances(dataset: Dataset) -> Iterator[Finding]:
    if not (dataset.has("entries") and dataset.has("exits")):
        return
    entries, exits = (_complete_days(dataset.panel(target)) for target in ("entries", "exits"))
    entries, exits = entries.align(exits, "inner")
    entries, exits = entries.where(exits.notna()), exits.where(entries.notna())
    for date, entered, left in zip(entries.columns, entries.sum(), exits.sum(), strict=True):
        if abs(entered - left) > NETWORK_IMBALANCE * max(entered, left) + 100:
            text = (
                f"On {words.day(date, year=True)} the network has {words.count(entered)} entries but "
                f"{words.count(left)} exits."
            )
            yield Finding("Out of balance", "", text, abs(entered - left))
    for name, entered, left in zip(entries.index, entries.sum(axis=1), exits.sum(axis=1), strict=True):
        if abs(entered - left) > STATION_IMBALANCE * max(entered, left) + 100:
            text = (
                f"{name} has {words.count(entered)} entries but {words.count(left)} exits. Some of its gates may not "
                "be reporting."
            )
            yield Finding("Out of balance", name, text, abs(entered - left))


def _complete_days(panel: Panel) -> pd.DataFrame:
    totals = np.where(panel.missing.any(axis=2) | ~panel.whole_days, np.nan, panel.daily_totals)
    return pd.DataFrame(totals, panel.names, panel.timeline.days)
