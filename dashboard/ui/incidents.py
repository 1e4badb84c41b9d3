"""Choosing an incident, and editing the log."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.ui import session
from dashboard.ui.confirm import ask_first
from dashboard.ui.show import download
from dashboard.ui.text import plain
from engine.data import words
from engine.data.errors import FaregateError
from engine.incidents.log import Incident, as_table, from_table
from engine.runs.incidents import change_log


def choose(log: list[Incident], suggested: list[Incident]) -> Incident:
    dataset = session.current().dataset
    interval = dataset.timeline(dataset.station_targets[0]).interval
    names: dict[str, Incident] = {}
    for number, each in enumerate((*log, *suggested), 1):
        name = f"{each.place}, {words.during(each.start, each.end, interval)}"
        if number > len(log):
            name = f"Suggested: {name}"
        names[f"{name} ({number})" if name in names else name] = each
    if not names:
        raise FaregateError("No incident is known. Add one to the log above, or import a log on the Data page.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = names[st.selectbox("Incident", list(names), key="incident", bind="query-params", width=560)]
        if chosen in log:
            ask_first("Delete", "This takes the incident out of the log", partial(_change, [chosen], []))
        else:
            st.button("Add to the log", type="primary", on_click=_change, args=([], [chosen]))
            ask_first("Dismiss", "This stops it being suggested", partial(_change, [chosen], []))
    return chosen


def edit_log(log: list[Incident]) -> None:
    """Rows are changed and added here. One is deleted only by its own button, which asks first."""
    here, table, column = session.current(), as_table(log), st.column_config
    dataset = here.dataset
    choices = {"line": list(dataset.network.lines) if dataset.network else []}
    choices |= dict.fromkeys(["from", "to", "station"], sorted(dataset.busiest_first(dataset.station_targets[0])))
    config: dict[str, Any] = {
        "start": column.DatetimeColumn("Start", format="YYYY-MM-DD HH:mm", required=True),
        "end": column.DatetimeColumn("End", format="YYYY-MM-DD HH:mm"),
        **{
            name: column.SelectboxColumn(name.title(), options=list(dict.fromkeys([*known, *table[name].dropna()])))
            for name, known in choices.items()
        },
        "level": column.NumberColumn("Level", min_value=0, max_value=9, help="The capacity lost, in ninths."),
        "score": column.NumberColumn("Score", min_value=0, max_value=9, help="An expert's grade."),
        "description": "Description",
    }
    with st.form(f"log-{here.version.name}", border=False):
        edited: pd.DataFrame = st.data_editor(
            table, column_config=config, num_rows="add", hide_index=True, placeholder=""
        )
        if st.form_submit_button("Save the log"):
            try:
                rows = from_table(edited.astype(table.dtypes))
                _change([each for each in log if each not in rows], [each for each in rows if each not in log])
            except FaregateError as error:
                st.error(plain(f"Nothing was saved. {error}"))
            else:
                st.rerun()
    download("The log", lambda: table, "incidents")


def _change(old: list[Incident], new: list[Incident]) -> None:
    here = session.current()
    change_log(here.workspace, here.version.name, old, new)
