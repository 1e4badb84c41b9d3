"""The Forecast page's controls: what to forecast, and with which model."""

import pandas as pd
import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.state import choices
from dashboard.ui.text import plain
from dashboard.ui.watch import start_button, watch
from dashboard.views.series import Place
from engine.data import words
from engine.data.manifest import Target
from engine.forecast import horizons
from engine.forecast.registry import FORECASTERS, forecasters_for
from engine.forecast.tasks import roughly, seconds_to_train
from engine.forecast.totals import at_level, levels_of, lines_of
from engine.forecast.year.model import YEAR
from engine.od.traffic import traffic_of
from engine.runs.related import trained_versions
from engine.runs.specs.forecast import Backtest, Forecast

STAND_IN = "profile"
"""Shown under its own name until the chosen model has its results."""
TRAININGS = 3
"""About: the forecast and its test each train a model for the next interval, and one for those after it."""


def choose_target() -> Target:
    dataset = session.current().dataset
    has_sections = dataset.has("od") and traffic_of(dataset).has_lines
    return controls.target([*dataset.targets, "sections"] if has_sections else dataset.targets)


def choose_place(target: Target) -> Place:
    if target == "sections":  # A rider crosses many, so their loads do not add up.
        return Place(series=controls.section())
    dataset = session.current().dataset
    if dataset.is_one_total:
        return Place(level="network")
    series = "Pair" if target == "od" else dataset.manifest.counted_by.capitalize()
    names = {"station": series, "line": "Line", "network": "Network"}
    level = choices.select("For", {level: names[level] for level in levels_of(dataset)}, "for", width=110)
    if level == "line":
        return Place(level=level, series=(choices.select("Line", lines_of(dataset, target), "line", width=200),))
    return Place(level=level, series=controls.series(target) if level == "station" else ())


def choose_horizon(target: Target) -> int | None:
    """A number of intervals; or None for the year ahead."""
    dataset = session.current().dataset
    usual, timeline = horizons.usual_horizons(dataset, target), dataset.timeline(target)
    names = {name: horizons.horizon_in_words(name, timeline) for name in usual}
    names |= {YEAR: "Next 12 months"} if target in dataset.station_targets else {}
    first = "week" if timeline.is_daily else "tomorrow"
    return usual.get(choices.select("Horizon", names, "horizon", first, width=160))


def stand_in(target: Target, horizon: int) -> Forecast:
    return Forecast(target=target, model=STAND_IN, horizon=horizon)


def choose_step(target: Target, result: pd.DataFrame) -> int | None:
    """One of a forecast's intervals, or None for its peak."""
    rows, interval = at_level(result, "network"), session.current().dataset.timeline(target).interval
    if len(rows) == 1:
        return None
    steps = dict(zip(rows["time"], rows["step"].tolist(), strict=True))
    names = {"peak": "The peak"} | {time: words.moment(time, interval) for time in steps}
    return steps.get(choices.select("At", names, "at", width=180))


def choose_model(target: Target, horizon: int) -> tuple[Forecast, Backtest]:
    """With a button to train it. Returns the results that can be shown now."""
    here = session.current()
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        forecast, backtest = _requests(target, horizon)
        forecast = _choose_training(forecast)
        if FORECASTERS[forecast.model].is_quick:
            return forecast, backtest
        runs = [here.run(forecast)] if forecast.trained_on else [here.run(forecast), here.run(backtest)]
        start_button("Forecast" if forecast.trained_on else "Train", *runs)
        is_forecast, is_tested = (here.run(spec).status().stage == "done" for spec in (forecast, backtest))
        if not is_forecast:
            st.write(plain(_why_it_stands_in(forecast)))
    watch(runs, detailed=True)
    return (
        forecast if is_forecast else stand_in(target, horizon),
        backtest if is_tested else backtest.by_model(STAND_IN),
    )


def _requests(target: Target, horizon: int) -> tuple[Forecast, Backtest]:
    dataset = session.current().dataset
    model = controls.model(forecasters_for(dataset, target), "forecaster")
    with st.popover("Settings", icon=":material/tune:"):
        request = {"target": target, "model": model, "settings": controls.settings(model, FORECASTERS[model])}
        about = "The latest days, forecast without having been seen, to show how good the model is."
        usual = horizons.usual_test_days(dataset, target)
        test_days = choices.number("Test days", "test-days", usual, 1, context=target, help=about)
    reach, most_steps = horizons.testable(dataset, target, horizon, test_days)
    backtest = Backtest.create(**request, horizon=reach, most_steps=most_steps, test_days=test_days)
    return Forecast.create(**request, horizon=horizon), backtest


def _choose_training(forecast: Forecast) -> Forecast:
    """Offered only where an earlier version of the dataset has this model trained."""
    if not (versions := trained_versions(session.current().run(forecast))):
        return forecast
    options = {"This data": None} | {f"Version {version.number}": version for version in versions}
    text = "A model that was trained on an earlier version forecasts from the latest counts, without retraining."
    chosen = choices.select("Trained on", list(options), "trained-on", help=text, width=140)
    return forecast.model_copy(update={"trained_on": options[chosen]})


def _why_it_stands_in(forecast: Forecast) -> str:
    if forecast.trained_on:
        return f"Above is the typical day. Press Forecast to use {forecast.model} as trained on {forecast.trained_on}."
    wait = roughly(TRAININGS * seconds_to_train(session.current().dataset, forecast.target, forecast.make_model()))
    return f"Above is the typical day. Training the {forecast.model} model takes {wait}."
