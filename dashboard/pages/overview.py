import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.show import show
from dashboard.views.ridership import Headline, StationDetail, StationHeatmap, StationMap, Tickets
from engine.data import words
from engine.data.manifest import Target
from engine.explore.days import Days
from engine.explore.ridership import clock_hours


@st.fragment
def station_map(target: Target, days: Days, selected: str) -> None:
    picture, hour = st.container(), None
    if len(hours := clock_hours(dataset.timeline(target))) > 1:
        names = {None: "All day"} | {start: words.clock(start) for start in hours}
        hour = st.select_slider(
            "Time of day", list(names), format_func=names.__getitem__, key="hour", bind="query-params"
        )
    with picture:
        show(
            StationMap(target=target, days=days, hour=hour, selected=selected),
            pick_station=controls.station_picker(target),
        )
    if st.session_state["station"] != selected:  # A click on the map concerns the rest of the page too.
        st.rerun()


dataset = session.current().dataset
answer = st.container()
with st.container(horizontal=True):
    target = controls.target(dataset.station_targets)
    days = controls.days()
    station = controls.station(target)
with answer:
    show(Headline(target=target, days=days), lead=True)

if dataset.network:
    left, right = st.columns([11, 9], gap="medium")
    with left:
        station_map(target, days, station)
else:
    right = st.container()
    st.info("For a map, import a network with these counts: a table of line, seq and station.", icon=":material/map:")
with right:
    show(StationDetail(target=target, days=days, station=station))
if dataset.has("tickets"):
    show(Tickets(target=target, days=days), with_table=True)
show(StationHeatmap(target=target, days=days))
