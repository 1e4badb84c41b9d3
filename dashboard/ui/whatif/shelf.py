"""Saving, opening, linking to and exporting scenarios."""

from functools import partial
from urllib.parse import urlencode

import streamlit as st

from dashboard.ui import session
from dashboard.ui.confirm import ask_first
from dashboard.ui.whatif.draft import Draft, refuse
from dashboard.ui.whatif.form import folded
from engine.data.errors import FaregateError
from engine.disruption.scenario import Scenario
from engine.disruption.scenario_file import as_toml, read_scenario
from engine.runs.documents import Documents
from engine.runs.simulating import SHELF
from engine.runs.workspace import MAX_NAME_LENGTH


def saved() -> Documents[Scenario]:
    here = session.current()
    return here.workspace.documents(here.version.name, SHELF, Scenario)


def shelf(draft: Draft) -> None:
    folded("Save", "bookmark", "shelf", partial(_contents, draft))


def _contents(draft: Draft) -> None:
    with st.form("save", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        key = draft.key("name")
        st.text_input("Name", draft.scenario.name or "", MAX_NAME_LENGTH, key=key, width=300, required=True)
        st.form_submit_button("Save", type="primary", on_click=_save, args=[draft, key])
    if scenarios := saved().all():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.selectbox("Saved", list(scenarios), key="saved-scenario", width=220)
            st.button("Open", on_click=draft.open, args=[scenarios[name]])
            ask_first("Delete", f"This deletes {name}", partial(saved().delete, name))
    st.caption("This link opens the scenario as it is now.")
    st.code(f"{st.context.url}?{urlencode(st.query_params.to_dict())}", None, width=440)
    st.download_button(
        "Export for the command line",
        as_toml(draft.scenario),
        "scenario.toml",
        on_click="ignore",
        icon=":material/download:",
        help="Run it with `faregate scenario NAME scenario.toml`.",
    )
    key = draft.key("file")
    st.file_uploader(
        "Open a scenario file", "toml", max_upload_size=1, key=key, on_change=_open_file, args=[draft, key], width=440
    )


def _save(draft: Draft, key: str) -> None:
    if name := " ".join(st.session_state[key].split()):
        draft.scenario = draft.scenario.but(name=name)
        saved().save(name, draft.scenario)


def _open_file(draft: Draft, key: str) -> None:
    if file := st.session_state[key]:
        try:
            draft.open(read_scenario(file.getvalue(), file.name))
        except FaregateError as error:
            refuse(error.in_page_terms)
