"""The scenario that is being edited. It lives whole in the URL, so that a link brings back all of it."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import streamlit as st
from pydantic import ValidationError

from dashboard.ui import session
from dashboard.ui.text import plain
from engine.data.errors import FaregateError
from engine.disruption.scenario import Scenario
from engine.disruption.scenario_file import complaint
from engine.runs.simulating import check_scenario, nearest_typical, on_day, opening_scenario

PARAMETER = "scenario"


@dataclass
class Draft:
    about: tuple[str, int]
    """The dataset's name and version."""
    scenario: Scenario
    edition: int = 0
    """Part of every control's key. A new one makes the controls start again from the scenario."""
    shown: date | None = None
    """The typical day that the sidebar had last."""

    def key(self, name: str) -> str:
        return f"{name}-{self.about}-{self.edition}"

    def keep(self, scenario: Scenario) -> None:
        """What the controls say now."""
        self.scenario = scenario
        if st.query_params.get(PARAMETER) != (link := scenario.model_dump_json(exclude_defaults=True)):
            st.query_params[PARAMETER] = link

    def change(self, **changes: Any) -> None:
        """For a callback."""
        self.open(self.scenario.but(**changes))

    def move_fault(self, ends: list[str]) -> None:
        """For a click on a plan: the first fault goes to the track between two stations, or to one station."""
        place = {"from_": ends[0], "to": ends[1]} if len(ends) == 2 else {"station": ends[0], "both_ways": True}
        first, *others = self.scenario.fault
        self.change(fault=(first.but(**dict.fromkeys(["line", "from_", "to", "station"]) | place), *others))

    def open(self, scenario: Scenario) -> None:
        """For a callback. One that does not fit the dataset is refused, with the reason."""
        try:
            check_scenario(session.current().dataset, scenario)
            self.scenario, self.edition = scenario, self.edition + 1
        except FaregateError as error:
            refuse(error.in_page_terms)


def current() -> Draft:
    """The link's scenario at first, or else a fault at the peak. Another dataset starts afresh."""
    here, before = session.current(), st.session_state.get("draft")
    if before is None or before.about != (here.version.name, here.version.number):
        st.session_state["draft"] = draft = Draft(
            (here.version.name, here.version.number),
            opening_scenario(here.dataset, here.days.first),
            shown=here.days.first,
        )
        if before is None and PARAMETER in st.query_params:
            try:
                draft.open(Scenario.model_validate_json(st.query_params[PARAMETER]))
            except ValidationError as error:
                refuse(complaint(error) if error.errors()[0]["loc"] else "the link is cut short. Copy it again.")
    draft = st.session_state["draft"]
    if here.dataset.is_undated and draft.shown != here.days.first:
        draft.shown = here.days.first
        draft.open(on_day(draft.scenario, here.dataset, nearest_typical(here.dataset, draft.shown)))
    return draft


def refuse(reason: str) -> None:
    st.session_state["refusal"] = reason


def show_refusal() -> None:
    if reason := st.session_state.pop("refusal", None):
        st.warning(plain(f"That scenario was not opened: {reason}"), icon=":material/warning:")
