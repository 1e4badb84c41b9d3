import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.show import CHART_CONFIG, download, show
from dashboard.ui.watch import watch
from dashboard.views.forecast import BacktestChart, ForecastChart, TrackRecord, loss_curve
from engine.data import words
from engine.forecast.horizons import usual_horizons, usual_test_days
from engine.forecast.registry import FORECASTERS
from engine.runs import worker
from engine.runs.specs.forecast import Backtest, Forecast

here = session.current()
with st.container(horizontal=True, vertical_alignment="bottom"):
    target = controls.target(here.dataset.targets)
    timeline = here.dataset.timeline(target)
    series = controls.series(target)
    horizons = usual_horizons(here.dataset, target)
    usual = list(horizons).index("week" if timeline.is_daily else "tomorrow")
    horizon = horizons[st.selectbox("Horizon", list(horizons), usual, key="horizon", bind="query-params", width=170)]
    model = controls.model(FORECASTERS, "forecaster")
    with st.popover("Settings", icon=":material/tune:"):
        settings = controls.settings(model, FORECASTERS[model])
        test_days = st.number_input(
            "Test days",
            1,
            value=usual_test_days(timeline),
            key="test-days",
            bind="query-params",
            help="The latest days, forecast without having been seen, to show how good the model is.",
        )
    forecast = Forecast.create(target=target, model=model, settings=settings, horizon=horizon)
    backtest = Backtest.create(target=target, model=model, settings=settings, horizon=horizon, test_days=test_days)
    runs = [here.run(backtest), here.run(forecast)]
    tested, forecasted = (run.status() for run in runs)
    can_train = any(status.stage in ("new", "failed") for status in (tested, forecasted))
    st.button(
        "Train", type="primary", icon=":material/play_arrow:", disabled=not can_train, on_click=worker.submit, args=runs
    )

with st.container():
    watch(runs, detailed=True)
    if tested.stage == forecasted.stage == "new" and not FORECASTERS[model].is_quick:
        st.info(
            f"This is the typical day (`profile`). Press Train for the forecast of `{model}`, and its track record.",
            icon=":material/lightbulb:",
        )
if forecasted.stage != "done" and not FORECASTERS[model].is_quick:
    forecast = Forecast(target=target, model="profile", horizon=horizon)
show(ForecastChart(run=forecast, series=series), lead=True)

if tested.stage == "done":
    show(TrackRecord(run=backtest))
    step = 1
    if horizon > 1:
        step = st.select_slider(
            "Made this long before",
            range(1, horizon + 1),
            format_func=lambda step: words.duration(step * timeline.interval),
            key="step",
            bind="query-params",
        )
    show(BacktestChart(run=backtest, series=series, step=step))
    if tested.report.losses and (training := st.expander("Loss curve", key="loss-curve", on_change="rerun")).open:
        training.plotly_chart(loss_curve(tested.report.losses), config=CHART_CONFIG)

with st.container(horizontal=True):
    download(f"Whole forecast ({forecast.model})", lambda: here.result(forecast), "forecast")
    if tested.stage == "done":
        download("Whole backtest", lambda: here.result(backtest), "backtest")
