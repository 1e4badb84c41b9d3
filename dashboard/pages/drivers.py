from typing import Any

import streamlit as st

from dashboard.ui import controls, judging, session
from dashboard.ui.show import explained, render, show
from dashboard.views.drivers import places
from dashboard.views.drivers.effects import EffectsSummary, EventEffects, HolidayEffects, WeatherEffects
from dashboard.views.drivers.experts import Ranking
from dashboard.views.drivers.hours import AnovaTable, HourGroups, HourWeights
from engine.data import words
from engine.drivers.weather import HOT_CELSIUS


def effect_settings() -> dict[str, Any]:
    settings: dict[str, Any] = {"target": target}
    if spans := [years for years in (1, 2, 5) if len(timeline.days) > 365 * years + 90]:
        names = {0: "All of it"} | {years: f"Latest {words.plural(years, 'year')}" for years in spans}
        settings["years"] = bar.selectbox(
            "History", list(names), format_func=names.__getitem__, key="history", bind="query-params", width=170
        )
    if dataset.has("weather"):
        settings["hot_celsius"] = bar.number_input(
            "Hot above, °C", 10, 45, HOT_CELSIUS, key="hot", bind="query-params", width=150
        )
    return settings


def weather_and_occasions() -> None:
    settings = effect_settings()
    show(EffectsSummary(**settings), lead=True)
    left, right = st.columns(2, gap="large")
    with left:
        show(WeatherEffects(**settings))
        show(EventEffects(**settings))
    with right:
        show(HolidayEffects(**settings))


def hours() -> None:
    with bar:
        days = controls.days()
    groups = HourGroups(target=target, days=days)
    render(groups)  # If there are no hours to compare, that is said once.
    show(groups, lead=True)
    left, right = st.columns(2, gap="large")
    with left:
        show(HourWeights(target=target, days=days), with_table=True)
    with right:
        show(AnovaTable(target=target, days=days), with_table=True)


def stations() -> None:
    with bar:
        settings: dict[str, Any] = {"target": target, "days": controls.days()}
        if dataset.has("attributes") and not timeline.is_daily:
            settings["time_of_day"] = st.selectbox(
                "Time of day", list(places.MINUTES), key="time", bind="query-params", width=170
            )
    overall = places.AttributeEffects(**settings)
    attributes = list(overall.places(dataset).overall)
    attribute = bar.selectbox(
        "On the map", attributes, format_func=places.in_words, key="attribute", bind="query-params", width=200
    )
    show(overall, lead=True)
    show(places.AttributeMap(**settings, attribute=attribute))


def experts_and_data() -> None:
    settings = effect_settings()
    factors = judging.factors(list(Ranking(**settings).moved(session.current().subject)))
    with st.container():
        show(
            Ranking(**settings, factors=factors, experts=judging.experts().all() if len(factors) > 1 else {}), lead=True
        )
    judging.editor(factors)


QUESTIONS = {
    "Weather and occasions": weather_and_occasions,
    "Hours": hours,
    "Stations": stations,
    "Experts and data": experts_and_data,
}

dataset = session.current().dataset
has_context = any(map(dataset.has, ("weather", "holidays", "events")))
is_daily = dataset.timeline(dataset.station_targets[0]).is_daily
first = "Weather and occasions" if has_context else "Experts and data" if is_daily else "Hours"
for tab, answer in zip(
    st.tabs(list(QUESTIONS), default=first, key="about", bind="query-params", on_change="rerun"),
    QUESTIONS.values(),
    strict=True,
):
    if tab.open:
        with tab, explained():
            with (bar := st.container(horizontal=True, vertical_alignment="bottom")):
                target = controls.target(dataset.station_targets)
            timeline = dataset.timeline(target)
            answer()
