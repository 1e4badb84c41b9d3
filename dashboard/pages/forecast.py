import streamlit as st

from dashboard.ui import forecasting, session
from dashboard.ui.show import download, render, show, show_tabs
from dashboard.ui.trust import Tabs
from dashboard.views.forecast.ahead import ForecastChart
from dashboard.views.forecast.record import TrackRecord
from engine.forecast.totals import as_published

here = session.current()
with (question := st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")):
    target = forecasting.choose_target()
    place, horizon = forecasting.choose_place(target), forecasting.choose_horizon(target)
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
    download(f"Whole forecast ({forecast.model})", lambda: as_published(here.result(forecast), place.level), "forecast")
with trust:
    with st.spinner("Testing on the latest days"):
        render(record := TrackRecord(run=backtest, place=place))
    show(record)
    show_tabs(Tabs(forecast, backtest, place).offered())
with files:
    download(f"Whole backtest ({backtest.model})", lambda: as_published(here.result(backtest), place.level), "backtest")
