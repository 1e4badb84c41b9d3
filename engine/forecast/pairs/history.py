"""As much of a long or large OD as a forecast should hold in memory."""

from dataclasses import replace

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import TooLarge
from engine.data.panel import Panel

MOST_CELLS = 40_000_000
"""Forecasting takes about 150 bytes for each."""
LEAST_DAYS = 4


def recent_pairs(dataset: Dataset, test_days: int = 0) -> Panel:
    """Every pair, on the latest days that fit."""
    od = dataset.od
    day_count, slot_count = od.timeline.shape
    fitting = MOST_CELLS // (slot_count * len(od.stations) ** 2)
    if fitting < min(day_count, LEAST_DAYS + test_days):
        raise TooLarge(
            f"With {len(od.stations) ** 2:,} pairs in {slot_count} intervals a day, a forecast can hold only "
            f"{words.plural(fitting, 'day')}, and needs {LEAST_DAYS} to learn from. "
            f"Import the OD with a longer --interval{', or ask for fewer test days' * (test_days > 1)}."
        )
    first = max(day_count - fitting, 0)
    cells = {part: getattr(od, part)[first * slot_count :] for part in ("trips", "missing", "repaired")}
    timeline = replace(od.timeline, days=od.timeline.days[first:])
    return replace(od, timeline=timeline, covered=od.covered[first:], **cells).panel()
