import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.show import show
from dashboard.views.flows import Arcs, ODHeatmap, TopPartners
from engine.data import words
from engine.explore.days import Days
from engine.explore.ridership import clock_hours


@st.fragment
def one_station(days: Days, start: int, end: int) -> None:
    with st.container(horizontal=True):
        station = controls.station("od")
        way = st.segmented_control(
            "Trips", ["From it", "To it"], default="From it", required=True, key="way", bind="query-params"
        )
    flows = {"days": days, "start": start, "end": end, "station": station, "leaving": way == "From it"}
    left, right = st.columns([11, 9], gap="medium") if dataset.network else (None, st.container())
    if left:
        with left:
            show(Arcs.model_validate(flows), pick_station=controls.station_picker("od"))
    with right:
        show(TopPartners.model_validate(flows))


dataset = session.current().dataset
timeline = dataset.timeline("od")
hours = clock_hours(timeline)
edges = [*hours, int(timeline.slots[-1]) + timeline.interval]
start, end = edges[0], edges[-1]
with st.container(horizontal=True, gap="large"):
    days = controls.days()
    if len(hours) > 1:
        # The day's end needs a name of its own where it is the same clock time as its start.
        names = {edge: words.clock(edge) for edge in hours} | {end: "Close"}
        start, end = st.select_slider(
            "Time of day", edges, (start, end), format_func=names.__getitem__, key="hours", bind="query-params"
        )
        start = min(start, hours[-1])
        end = max(end, edges[edges.index(start) + 1])

show(ODHeatmap(days=days, start=start, end=end), lead=True)
one_station(days, start, end)
