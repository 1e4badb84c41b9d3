"""Questions that take many simulations to answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.errors import BadRequest
from engine.data.model import Progress, Update, quiet
from engine.disruption import buses
from engine.disruption.scenario import CLOSED, LEVELS, BusBridge, Fault, Scenario, ShortTurn
from engine.disruption.simulator import Simulator

FIGURES = ["affected", "peak_waiting", "delay_passenger_min", "rerouted", "gave_up", "cost", "recovered_at"]


def figures(simulator: Simulator, scenario: Scenario) -> dict[str, Any]:
    return simulator.run(scenario).outcome.model_dump(include=set(FIGURES))


def first_fault(scenario: Scenario) -> Fault:
    if not scenario.fault:
        raise BadRequest("This question is about a fault, and the scenario has none. Add one.")
    return scenario.fault[0]


def by_level(simulator: Simulator, scenario: Scenario) -> pd.DataFrame:
    """`level` of the first fault, and the `FIGURES`."""
    first_fault(scenario)
    return pd.DataFrame({"level": level} | figures(simulator, scenario.at_level(level)) for level in LEVELS)


def anywhere(scenario: Scenario) -> Scenario:
    """What a ranking keeps of a scenario: the day, the riders, the first fault's time and level, and short turns."""
    fault = first_fault(scenario)
    unplaced = Fault(line="", start=fault.start, minutes=fault.minutes, level=fault.level or CLOSED)
    turns = tuple(ShortTurn(after_min=turn.after_min) for turn in scenario.turns[:1])
    return scenario.unaided().but(name=None, fault=(unplaced,), short_turn=turns)


def ranking(simulator: Simulator, scenario: Scenario, progress: Progress = quiet) -> pd.DataFrame:
    """The track between each two neighbours, failing both ways, worst first: `from, to, lines` and the `FIGURES`."""
    scenario, rows = anywhere(scenario), []
    for done, (start, end, lines) in enumerate(links := list(links_of(simulator))):
        progress(Update(done / len(links), f"{start} – {end}"))
        fault = scenario.fault[0].but(line=None, from_=start, to=end)
        rows.append({"from": start, "to": end, "lines": lines} | figures(simulator, scenario.but(fault=(fault,))))
    return pd.DataFrame(rows).sort_values("delay_passenger_min", ascending=False, kind="stable", ignore_index=True)


def links_of(simulator: Simulator) -> Iterator[tuple[str, str, str]]:
    """Each two neighbours once, in line order, and the lines between them."""
    seen = set()
    for start, end, lines in simulator.sections.tracks[1].itertuples(index=False):
        if (end, start) not in seen:
            seen.add((start, end))
            yield start, end, words.listing(lines)


@dataclass(frozen=True)
class BusSearch:
    fleet: int | None
    """The fewest that meet the limit, or None if no number does."""
    stops: list[str]
    tried: pd.DataFrame
    """`fleet, longest_queue` at any of the stops, and the `FIGURES`, by fleet."""


def fewest_buses(simulator: Simulator, scenario: Scenario, limit: float | None = None) -> BusSearch:
    """For the first bus bridge, or one round the first fault, to keep the queue at each of its stops within `limit`.

    The search is by halving, up to the fleet that fills the bridge's shortest headway. Without a limit, it only
    tries a spread of fleets.
    """
    if not first_fault(scenario).level:
        raise BadRequest("At level 0 there is nothing for buses to replace. Raise the fault's level.")
    bridge, *others = scenario.bus_bridge or [BusBridge(fleet=0)]
    stops, reached = buses.route(bridge, scenario, simulator.journeys)
    tried: dict[int, dict[str, Any]] = {}

    def longest_queue(fleet: int) -> float:
        if fleet not in tried:
            result = simulator.run(scenario.but(bus_bridge=(bridge.but(fleet=fleet), *others)))
            longest = {"fleet": fleet, "longest_queue": float(result.stranded[:, stops].max())}
            tried[fleet] = longest | result.outcome.model_dump(include=set(FIGURES))
        return tried[fleet]["longest_queue"]

    spread = np.linspace(0, ceil(buses.round_trip(reached) / bridge.headway_min), 6).round().astype(int).tolist()
    enough = [fleet for fleet in spread if longest_queue(fleet) <= (-1 if limit is None else limit)]
    fewest = min(enough, default=None)
    if fewest and limit is not None:
        too_few = max(fleet for fleet in spread if fleet < fewest)
        while fewest - too_few > 1:
            middle = (fewest + too_few) // 2
            too_few, fewest = (too_few, middle) if longest_queue(middle) <= limit else (middle, fewest)
    table = pd.DataFrame(tried.values()).sort_values("fleet", ignore_index=True)
    return BusSearch(fewest, list(simulator.journeys.stations[stops]), table)
