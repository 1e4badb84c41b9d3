import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.show import download, plain, show, show_tabs
from dashboard.ui.trust import TABS, Tabs
from dashboard.ui.watch import start_button, watch
from dashboard.views.forecast import ForecastChart, Place
from dashboard.views.forecast_trust import TrackRecord
from engine.data.manifest import Target
from engine.forecast import horizons
from engine.forecast.registry import FORECASTERS, forecasters_for
from engine.forecast.tasks import roughly, seconds_to_train
from engine.forecast.totals import as_published, levels_of, lines_of
from engine.runs.related import trained_versions
from engine.runs.specs.forecast import Backtest, Forecast


def choose_place(target: Target) -> Place:
    names = {"station": "Pair" if target == "od" else "Station", "line": "Line", "network": "Network"}
    level = st.selectbox(
        "For", levels_of(dataset), format_func=names.__getitem__, key="for", bind="query-params", width=120
    )
    if level == "line":
        line = st.selectbox("Line", lines_of(dataset, target), key="line", bind="query-params", width=200)
        return Place(level=level, series=(line,))
    return Place(level=level, series=controls.series(target) if level == "station" else ())


def choose_horizon(target: Target) -> int:
    usual, timeline = horizons.usual_horizons(dataset, target), dataset.timeline(target)
    name = st.selectbox(
        "Horizon",
        list(usual),
        list(usual).index("week" if timeline.is_daily else "tomorrow"),
        format_func=lambda name: horizons.horizon_in_words(name, timeline),
        key="horizon",
        bind="query-params",
        help="From the end of your data.",
        width=170,
    )
    return usual[name]


def choose_training(forecast: Forecast) -> Forecast:
    """Offered only where an earlier version of the dataset has this model trained."""
    if not (versions := trained_versions(here.run(forecast))):
        return forecast
    options = {"This data": None} | {f"Version {version.number}": version for version in versions}
    text = "A model that was trained on an earlier version forecasts from the latest counts, without retraining."
    chosen = st.selectbox("Trained on", list(options), key="trained-on", bind="query-params", help=text, width=140)
    return forecast.model_copy(update={"trained_on": options[chosen]})


here = session.current()
dataset = here.dataset
with st.container(horizontal=True, vertical_alignment="bottom"):
    target = controls.target(dataset.targets)
    place, horizon = choose_place(target), choose_horizon(target)
    model = controls.model(forecasters_for(dataset, target), "forecaster")
    with st.popover("Settings", icon=":material/tune:"):
        request = {"target": target, "model": model, "settings": controls.settings(model, FORECASTERS[model])}
        test_days = st.number_input(
            "Test days",
            1,
            value=horizons.usual_test_days(dataset.timeline(target)),
            key="test-days",
            bind="query-params",
            help="The latest days, forecast without having been seen, to show how good the model is.",
        )
    forecast = choose_training(Forecast.create(**request, horizon=horizon))
    reach, most_steps = horizons.testable(dataset, target, horizon, test_days)
    backtest = Backtest.create(**request, horizon=reach, most_steps=most_steps, test_days=test_days)
    runs = [here.run(forecast)] if forecast.trained_on else [here.run(forecast), here.run(backtest)]
    stages = [run.status().stage for run in runs]
    is_quick = FORECASTERS[model].is_quick
    start_button("Forecast" if forecast.trained_on else "Train", *runs, disabled=is_quick)

with st.container():
    watch(runs, detailed=True)
    if set(stages) == {"new"} and not is_quick:
        wait = roughly(2 * seconds_to_train(dataset, target, forecast.make_model()))
        action = f"Press Train for the forecast of `{model}` and its track record, which takes {wait}."
        if forecast.trained_on:
            action = f"Press Forecast to use `{model}` as it was trained on {plain(str(forecast.trained_on))}."
        st.info(f"This is the typical day (`profile`). {action}", icon=":material/lightbulb:")

# Until the chosen model has its results, the typical day stands in under its own name.
if not is_quick and stages[0] != "done":
    forecast = Forecast(target=target, model="profile", horizon=horizon)
show(ForecastChart(run=forecast, place=place), lead=True)
if not is_quick and here.run(backtest).status().stage != "done":
    backtest = backtest.by_model("profile")
show(TrackRecord(run=backtest, place=place))

show_tabs(TABS, lambda draw: draw(Tabs(forecast, backtest, place)))

with st.container(horizontal=True):
    download(f"Whole forecast ({forecast.model})", lambda: as_published(here.result(forecast), place.level), "forecast")
    download(f"Whole backtest ({backtest.model})", lambda: as_published(here.result(backtest), place.level), "backtest")
