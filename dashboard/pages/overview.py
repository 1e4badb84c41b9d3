import streamlit as st

from dashboard.ui import controls, overview, session
from dashboard.ui.picks import on_pick
from dashboard.ui.show import show_tabs

dataset = session.current().dataset
with st.container(horizontal=True):
    target = controls.target(dataset.station_targets)
    tabs = overview.Tabs(target, controls.days(), controls.station_or_network(target))

questions = {
    "Busiest stations": tabs.busiest,
    "Map": tabs.street_map if dataset.network else None,
    "Day by day" if dataset.timeline(target).is_daily else "Time of day": tabs.time_of_day,
    "Calendar and unusual days": tabs.calendar,
    "Two periods": tabs.two_periods,
    "Tickets": tabs.tickets if dataset.has("tickets") else None,
}
show_tabs(questions)
on_pick(station=tabs.pick_station, day=overview.pick_day)
