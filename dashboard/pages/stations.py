import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.picks import on_pick
from dashboard.ui.show import show, show_or_stop, show_tabs
from dashboard.views.explore.groups import GroupDays, StationGroups
from dashboard.views.explore.peaks import StationPeaks
from dashboard.views.explore.stations import StationDay, StationProfile, StationTrend
from dashboard.views.flows.station import TopPartners
from engine.explore.days import PARTS
from engine.od.traffic import traffic_of

PROFILE = "Profile"


def profile() -> None:
    show_or_stop(StationProfile(target=target, days=days, station=station), lead=True)
    has_trips = traffic_of(dataset).has_trips
    left, right = st.columns([11, 9], gap="medium") if has_trips else (st.container(), None)
    with left:
        show(StationDay(target=target, days=days, station=station))
    if right:
        with right:
            start, end = PARTS[controls.day_part(target)]
            show(TopPartners(days=days, start=start, end=end, station=station, leaving=target == "entries", most=10))
    show(StationTrend(target=target, days=days, station=station))
    with st.container(horizontal=True, gap="large"):
        if has_trips:
            session.lead_to("Flows", "Its trips on a map", open="One station")
        session.lead_to("Repair", "Its gaps and their repair", of=station)
        session.lead_to("Forecast", "Its forecast")


def groups() -> None:
    left, right = (st.container(), None) if is_daily else st.columns([3, 2], gap="medium")
    with left:
        show_or_stop(StationGroups(days=days), lead=True, with_table=True)
    if right:
        with right:
            show(GroupDays(days=days))


def go_to_station(name: str) -> None:
    controls.station_picker(target)(name)
    st.session_state["about"] = PROFILE


def peak_hours() -> None:
    show(StationPeaks(target=target, days=days), lead=True, with_table=True)


dataset = session.current().dataset
with st.container(horizontal=True):
    first = st.container(width="content")
    target, days = controls.target(dataset.station_targets), controls.days()
    with first:
        station = controls.station(target, "Find a station")
is_daily = dataset.timeline(target).is_daily
show_tabs({PROFILE: profile, "Groups": groups, "Peak hours": None if is_daily else peak_hours})
on_pick(station=go_to_station)
