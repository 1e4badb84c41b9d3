from typing import Any

import pandas as pd
import streamlit as st

from dashboard.ui import session
from dashboard.ui.show import download, plain, render, show
from dashboard.views.incidents import Findings, IncidentCost, IncidentStations, Replay
from engine.data import words
from engine.data.errors import FaregateError
from engine.incidents.finder import find_incidents, undecided
from engine.incidents.log import SHELF, Edits, Incident, as_table, from_table
from engine.runs.repairing import verdicts_on


def change(old: list[Incident], new: list[Incident]) -> None:
    """To the log as it is now, which someone else may have edited since the page was drawn."""
    shelf.save(SHELF, shelf.all().get(SHELF, Edits()).replacing(old, new))


def choose() -> Incident:
    suggested = [finding.incident for finding in undecided(find_incidents(dataset, verdicts), edits, dataset)]
    names = {
        f"{'Suggested: ' * (each not in log)}{each.place}, {words.during(each.start, each.end, interval)}": each
        for each in (*log, *suggested)
    }
    if not names:
        raise FaregateError("No incident is known. Add one to the log above, or import a log on the Data page.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = names[st.selectbox("Incident", list(names), key="incident", bind="query-params", width=560)]
        if chosen not in log:
            st.button("Add to the log", type="primary", on_click=change, args=([], [chosen]))
            st.button("Not an incident", on_click=change, args=([chosen], []))
    return chosen


def edit_log() -> None:
    stations, lines = dataset.busiest_first(target), list(dataset.network.lines) if dataset.network else []
    table, column = as_table(log), st.column_config
    choices = {"line": lines} | dict.fromkeys(["from", "to", "station"], sorted(stations))
    config: dict[str, Any] = {
        **{name: column.DatetimeColumn(name.title(), format="YYYY-MM-DD HH:mm") for name in ("start", "end")},
        **{
            name: column.SelectboxColumn(name.title(), options=list(dict.fromkeys([*known, *table[name].dropna()])))
            for name, known in choices.items()
        },
        "level": column.NumberColumn("Level", min_value=0, max_value=9, help="The capacity lost, in ninths."),
        "score": column.NumberColumn("Score", min_value=0, max_value=9, help="An expert's grade."),
        "description": "Description",
    }
    with st.form(f"log-{here.version.name}", border=False):
        edited: pd.DataFrame = st.data_editor(table, column_config=config, num_rows="dynamic", hide_index=True)
        if st.form_submit_button("Save the log"):
            try:
                rows = from_table(edited.dropna(how="all").astype(table.dtypes))
            except FaregateError as error:
                st.error(plain(f"Nothing was saved. {error}"))
            else:
                change([each for each in log if each not in rows], [each for each in rows if each not in log])
                st.rerun()
    download("The log", lambda: table, "incidents")


here = session.current()
dataset, shelf = here.dataset, here.workspace.documents(here.version.name, SHELF, Edits)
target, edits = dataset.station_targets[0], shelf.all().get(SHELF, Edits())
interval, verdicts, log = (
    dataset.timeline(target).interval,
    verdicts_on(here.workspace, here.version, target),
    edits.log(dataset),
)

findings = Findings(edits=edits, verdicts=verdicts)
show(findings, lead=True, with_table=len(render(findings).table) > 1)
with st.expander("Edit the log"):
    edit_log()
incident = choose()
show(IncidentCost(incident=incident))
left, right = st.columns(2, gap="medium")
with left:
    show(IncidentStations(incident=incident))
with right:
    show(Replay(incident=incident))
