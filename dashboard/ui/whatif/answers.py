"""The tabs of the What-if page."""

import streamlit as st

from dashboard.ui import session
from dashboard.ui.show import CHART_CONFIG, offer, render, show
from dashboard.ui.text import plain
from dashboard.ui.whatif.draft import Draft
from dashboard.ui.whatif.learning import beside_the_simulator, is_done
from dashboard.ui.whatif.shelf import saved
from dashboard.views.view import View
from dashboard.views.whatif.compare import Comparison
from dashboard.views.whatif.doubts import Assumptions, OutcomeRange
from dashboard.views.whatif.outcome import DelayByLevel, Overloaded, QueueCurve, StrandedByStation
from dashboard.views.whatif.plan import FaultMap
from dashboard.views.whatif.remedies import FewestBuses, HarmMap, Remedies, WeakestSections
from dashboard.views.whatif.timetable import LineLoads, NeededHeadways
from engine.od.traffic import traffic_of
from engine.runs.specs.ranking import Ranking

LEVELS_UNASKED_UP_TO = 150
"""Stations. On a larger network, ten simulations take too long to run at every change."""


def what_happens(draft: Draft) -> None:
    scenario = draft.scenario
    _clickable(FaultMap(scenario=scenario), "fault-map", draft)
    left, right = st.columns(2, gap="medium")
    with left:
        show(QueueCurve(scenario=scenario))
    with right:
        is_small = len(traffic_of(session.current().dataset).paths.stations) <= LEVELS_UNASKED_UP_TO
        if is_small or st.toggle("Try every level", key="levels", bind="query-params"):
            show(DelayByLevel(scenario=scenario))


def by_station(draft: Draft) -> None:
    show(StrandedByStation(scenario=draft.scenario))
    show(Overloaded(scenario=draft.scenario), with_table=True)


def what_helps(draft: Draft) -> None:
    fewest = st.container()
    limit = st.number_input(
        "Or find the buses that keep each stop's queue within",
        0,
        value=None,
        step=100,
        placeholder="Riders",
        key="queue",
        bind="query-params",
        width=360,
    )
    with fewest:
        show(FewestBuses(scenario=draft.scenario, limit=limit))
    show(Remedies(scenario=draft.scenario), with_table=True)


def weakest_sections(draft: Draft) -> None:
    if is_done(
        Ranking.like(draft.scenario),
        "Rank every section",
        "Fails each section in turn, at this fault's time and level.",
    ):
        show(WeakestSections(scenario=draft.scenario))
        _clickable(HarmMap(scenario=draft.scenario), "harm-map", draft)


def how_sure(draft: Draft) -> None:
    show(OutcomeRange(scenario=draft.scenario))
    show(Assumptions(scenario=draft.scenario), with_table=True)


def trains_needed(draft: Draft) -> None:
    scenario = draft.scenario.without_faults()
    if draft.scenario.fault:
        show(LineLoads(scenario=scenario), with_table=True)
    target = st.slider("Keep loads within", 30, 150, 80, 5, "%d%%", key="load", bind="query-params", width=360)
    show(NeededHeadways(scenario=scenario, load_factor=target / 100))


def compare(draft: Draft) -> None:
    others = {name: scenario for name, scenario in saved().all().items() if scenario != draft.scenario}
    chosen = st.multiselect("Beside", list(others), list(others)[:4], placeholder="Saved scenarios") if others else []
    name = draft.scenario.name
    this = {"On screen" if name is None else f"{name}, changed" if name in others else name: draft.scenario}
    show(Comparison(scenarios=this | {name: others[name] for name in chosen}), with_table=True)


def lstm(draft: Draft) -> None:
    beside_the_simulator(draft.scenario)


def _clickable(view: View, name: str, draft: Draft) -> None:
    """A plan on which a click moves the first fault."""

    def move() -> None:
        clicked = [point["customdata"] for point in st.session_state[name].selection.points if "customdata" in point]
        for ends in clicked[:1]:
            place = {"from_": ends[0], "to": ends[1]} if len(ends) == 2 else {"station": ends[0], "both_ways": True}
            first, *others = draft.scenario.fault
            draft.change(fault=(first.but(**dict.fromkeys(["line", "from_", "to", "station"]) | place), *others))

    rendered = render(view)
    st.subheader(plain(rendered.headline), anchor=False)
    st.plotly_chart(
        rendered.figure, key=name, on_select=move, selection_mode="points", config=CHART_CONFIG, alt=rendered.headline
    )
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        st.caption(plain(rendered.caption))
        offer(view)
