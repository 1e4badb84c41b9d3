"""Editing the name that a station has on charts and maps."""

import streamlit as st

from dashboard.ui import session
from dashboard.ui.text import plain, toasted
from engine.data.manifest import digest
from engine.data.short_names import LONGEST, ShortNames


def short_name_editor(station: str) -> None:
    here = session.current()
    chosen = here.dataset.chosen_names.get(station, "")
    key = f"short-name-{digest([here.version.name, station, chosen])}"
    with st.popover("Short name", icon=":material/edit:"), st.form("short-name", border=False, width=340):
        st.text_input(
            plain(f"Short name for {station}"),
            chosen,
            LONGEST,
            key=key,
            placeholder=ShortNames(here.dataset.stations)(station),
        )
        st.caption("Charts, maps and briefs use it. Leave it empty to have a long name cut automatically.")
        st.form_submit_button("Save", type="primary", on_click=_save, args=[station, key])


@toasted()
def _save(station: str, key: str) -> None:
    here = session.current()
    here.workspace.save_short_name(here.version, station, st.session_state[key])
