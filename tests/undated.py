"""Small datasets of typical days and period totals, as an import stores them."""

from datetime import date

import pandas as pd

from engine.data.dataset import Dataset
from engine.data.panel import STATE_NAMES
from engine.data.undated import UNDATED_KEYS, TimeBand, TypicalDay, Undated

WEEKDAY = TypicalDay(period="2017", day_type="Weekday", weekdays=(0, 1, 2, 3, 4))
SUNDAY = TypicalDay(period="2017", day_type="Sunday", weekdays=(6,))
MARCH = TypicalDay(period="2024-03", day_type="", first=date(2024, 3, 1), last=date(2024, 3, 31), is_sum=True)
HOURS = {f"{hour:02d}:00": TimeBand(start=hour * 60, end=hour * 60 + 60) for hour in range(6, 22)}
NAMED_BANDS = {
    "AM peak": TimeBand(start=420, end=600, is_assumed=True),
    "Midday": TimeBand(start=600, end=960, is_assumed=True),
}


def stored(rows, ends=("station",)):
    """From rows of period, day type, clock, the series' names and a value."""
    table = pd.DataFrame(rows, columns=[*UNDATED_KEYS, *ends, "value"]).astype({"value": float})
    names = pd.CategoricalDtype(sorted({name for end in ends for name in table[end]}))
    table = table.astype(dict.fromkeys(UNDATED_KEYS, "category") | dict.fromkeys(ends, names))
    if "station" in table:
        table["state"] = pd.Categorical.from_codes(table["value"].isna().astype(int), STATE_NAMES)
    return table


def undated_dataset(part, rows, days, bands, interval):
    table = stored(rows, ("origin", "destination") if part == "od" else ("station",))
    return Dataset.from_tables({part: table}, {part: interval}, undated={part: Undated(days=days, bands=bands)})
