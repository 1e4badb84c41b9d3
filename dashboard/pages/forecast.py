import streamlit as st

from dashboard.ui import forecasting, session, year
from dashboard.ui.show import download, render, show, show_tabs
from dashboard.ui.trust import Tabs
from dashboard.views.forecast.ahead import ForecastChart
from dashboard.views.forecast.record import TrackRecord
from engine.forecast.totals import as_published
from engine.runs.specs.forecast import Backtest, Forecast


def download_whole(spec: Forecast | Backtest) -> None:
    label, level = f"Whole {spec.task} ({spec.model})", place.level
    download(label, lambda: as_published(here.result(spec), level), spec.task, spec.target, f"by {level}", spec.model)


def show_intervals(horizon: int) -> None:
    # Too few days for any forecast is said once, before a model is offered.
    with st.spinner("Working out typical days"):
        typical = here.result(forecasting.stand_in(target, horizon))
    with question:
        step = forecasting.choose_step(target, typical)

    answer = st.container()
    with st.container(border=True):
        forecast, backtest = forecasting.choose_model(target, horizon)
    with answer:
        show(ForecastChart(run=forecast, place=place, step=step), lead=True)

    trust, files = st.container(), st.container(horizontal=True)
    with files:
        download_whole(forecast)
    with trust:
        with st.spinner("Testing on the latest days"):
            render(record := TrackRecord(run=backtest, place=place))
        show(record)
        show_tabs(Tabs(forecast, backtest, place).offered())
    with files:
        download_whole(backtest)


here = session.current()
with (question := st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")):
    target = forecasting.choose_target()
    place, horizon = forecasting.choose_place(target), forecasting.choose_horizon(target)
if horizon is None:
    with question:
        chart = year.choose_view(target, place)
    year.show_year(chart)
else:
    show_intervals(horizon)
