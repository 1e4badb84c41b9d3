from pathlib import Path

import numpy as np
import pandas as pd

from engine.ingest.importer import read_files
from engine.ingest.options import ImportOptions

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_data" / "uploads"
MONDAY = "2026-03-02"


def read(*sources, named=None, onto=None, **options):
    return read_files(sources, ImportOptions.create(**options), named=named, onto=onto)


def cells(dataset, target="entries"):
    """{("2026-03-02 08:00", "A"): 5.0}, with the state's name where there is no value."""
    table = dataset.export(target)
    return {
        (f"{time:%Y-%m-%d %H:%M}", *series): state if np.isnan(value) else value
        for time, *series, value, state in table.itertuples(index=False)
    }


def left_out(dataset, file=0):
    return {line.reason: line.rows for line in dataset.manifest.readings[file].ledger}


def commuters(days=21, stations=4, noise=True, seed=0):
    """Hourly from 06:00 to 21:00, with two peaks and half as many riders at weekends."""
    times = pd.date_range(MONDAY, periods=days * 24, freq="h")
    times = times[(times.hour >= 6) & (times.hour <= 21)]
    frame = pd.MultiIndex.from_product([times, list("ABCDEFGH"[:stations])], names=["time", "station"]).to_frame(
        index=False
    )
    hour, size = frame["time"].dt.hour, frame["station"].map(ord) - ord("A") + 1
    rate = size * (40 + 200 * hour.isin([8, 17]) + 5 * hour) * np.where(frame["time"].dt.day_of_week < 5, 1, 0.5)
    random = np.random.default_rng(seed)
    return frame.assign(
        **{name: (random.poisson(rate) if noise else rate).astype(float) for name in ("entries", "exits")}
    )


def silenced(frame, rows, how):
    """With those rows of `commuters` left out ("absent"), or their counts "0" or "nan"."""
    if how == "absent":
        return frame[~rows]
    return frame.assign(**{name: frame[name].mask(rows, float(how)) for name in ("entries", "exits")})
