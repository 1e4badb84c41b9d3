"""What happens in the made-up city, and by how much it moves ridership. Estimators are tested against these."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.signal import lfilter

FIRST_DAY = np.datetime64("2026-05-04")
DAY_COUNT = 68

RAIN_EFFECT = -0.04
"""Change in the log of riders for each millimetre of rain in their hour."""
HEAT_EFFECT = -0.015
"""The same, for each degree above `HOT_CELSIUS`."""
HOT_CELSIUS = 26
RESIDENTS_ELASTICITY = 0.9
BUS_ROUTE_EFFECT = 0.03
"""Change in the log of the journeys that start at home, for each bus route at the station."""
TRANSFER_CHANCE_PER_BUS_ROUTE = 0.02

HOLIDAYS = {np.datetime64("2026-05-25"): "Spring Holiday", np.datetime64("2026-06-19"): "Founding Day"}


@dataclass(frozen=True)
class Event:
    name: str
    station: str
    start: np.datetime64
    end: np.datetime64
    riders: int
    """Who come by metro."""


EVENTS = [
    Event("Football match", "Stadium", np.datetime64("2026-05-16T15:00"), np.datetime64("2026-05-16T17:00"), 6000),
    Event("Concert", "Stadium", np.datetime64("2026-06-10T19:30"), np.datetime64("2026-06-10T22:00"), 8000),
    Event("Football match", "Stadium", np.datetime64("2026-06-27T15:00"), np.datetime64("2026-06-27T17:00"), 7000),
]


@dataclass(frozen=True)
class Outage:
    """A station's entry gates fail. Its riders still travel, and still tap out."""

    station: str
    start: np.datetime64
    end: np.datetime64
    shows_as: Literal["empty", "zero", "low"]

    @property
    def share_recorded(self) -> float:
        return 0.15 if self.shows_as == "low" else 0


def _outage(station: str, start: str, hours: float, shows_as: Literal["empty", "zero", "low"]) -> Outage:
    return Outage(
        station, np.datetime64(start), np.datetime64(start) + np.timedelta64(round(hours * 60), "m"), shows_as
    )


OUTAGES = [
    _outage("Orchard", "2026-05-13T07:00", 3, "empty"),
    _outage("Exchange", "2026-05-21T16:00", 3.5, "zero"),
    _outage("Hillcrest", "2026-06-02T05:00", 19, "empty"),
    _outage("Meadows", "2026-06-09T06:30", 4, "low"),
    _outage("Westgate", "2026-06-16T05:00", 19, "zero"),
    _outage("Tech Park", "2026-06-24T15:00", 5, "low"),
    _outage("University", "2026-07-01T11:00", 2, "zero"),
    _outage("Central", "2026-07-07T13:00", 4, "empty"),
]


def weather(day_count: int, seed: int) -> pd.DataFrame:
    """Hourly `time, temperature_c, rain_mm`, with spells of heat and bands of rain."""
    random, hours = np.random.default_rng([seed, 1]), np.arange((day_count + 1) * 24)

    def drift(memory: float) -> np.ndarray:
        return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal(len(hours)))

    season = 19 + 5 * np.sin(2 * np.pi * hours / (24 * 365))
    temperature = season + 5 * np.sin(2 * np.pi * (hours - 9) / 24) + 4 * drift(0.99)
    rain = 4 * np.clip(drift(0.85) - 1.1, 0, None)
    time = (FIRST_DAY + hours.astype("m8[h]")).astype("M8[us]")
    return pd.DataFrame({"time": time, "temperature_c": temperature.round(1), "rain_mm": rain.round(1)})
