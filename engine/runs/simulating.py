"""The simulator for a scenario's day, and the scenarios that a user has saved."""

from collections.abc import Callable
from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import BadRequest
from engine.disruption.demand import Demand, latest_workday, usable_days
from engine.disruption.scenario import DaySource, Scenario
from engine.disruption.simulator import Simulator
from engine.forecast.totals import at_level
from engine.od.traffic import traffic_of
from engine.runs.specs.forecast import Forecast

SHELF = "scenarios"
DAYS_AHEAD = 7


def simulator_for(dataset: Dataset, scenario: Scenario, result: Callable[[Forecast], pd.DataFrame]) -> Simulator:
    """`result` gives the table of `forecast_for`, and is asked only for a forecast day."""
    day, forecast = date_of(dataset, scenario), forecast_for(dataset, scenario)
    shelf = _simulators(dataset, day, scenario.day)
    if not shelf:
        if forecast:
            table = at_level(result(forecast), "station").rename(columns={"forecast": "trips"})
            today = dataset.od.timeline.service_days(table["time"].to_numpy()) == np.datetime64(day)
            demand = Demand.from_table(dataset, day, table[today])
        else:
            demand = (Demand.typical if scenario.day == "typical" else Demand.measured)(dataset, day)
        shelf.append(Simulator(traffic_of(dataset), demand))
    return shelf[0]


def check_scenario(dataset: Dataset, scenario: Scenario) -> None:
    """That the dataset has its day and all its names, without waiting for a forecast or a simulation."""
    usual = Scenario() if forecast_for(dataset, scenario) else scenario
    simulator_for(dataset, usual, lambda forecast: pd.DataFrame()).check(scenario)


def date_of(dataset: Dataset, scenario: Scenario) -> date:
    usual = days_to_forecast(dataset)[0] if scenario.day == "forecast" else latest_workday(dataset)
    return scenario.date or usual


def days_to_forecast(dataset: Dataset) -> list[date]:
    usable_days(dataset)  # Says what is lacking, if anything is.
    return dataset.od.timeline.extended(DAYS_AHEAD).days[-DAYS_AHEAD:].tolist()


def forecast_for(dataset: Dataset, scenario: Scenario) -> Forecast | None:
    """The run that reaches the end of the scenario's day, if that is a forecast one."""
    if scenario.day != "forecast":
        return None
    days, day, od = days_to_forecast(dataset), date_of(dataset, scenario), dataset.od
    if day not in days:
        raise BadRequest(
            f"{words.day(day, year=True)} cannot be forecast. Choose a day just after the trips end, from "
            f'{words.span(days[0], days[-1])}, or a typical day (day = "typical").'
        )
    rest_of_data = od.timeline.size - int(np.flatnonzero(od.covered)[-1]) - 1
    return Forecast(target="od", horizon=rest_of_data + (days.index(day) + 1) * len(od.timeline.slots))


@lru_cache(maxsize=3)
def _simulators(dataset: Dataset, day: date, source: DaySource) -> list[Simulator]:
    """A place to keep that day's simulator, once it is made."""
    return []
