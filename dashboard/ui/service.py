"""Shows the run times, headways and train sizes behind the loads, and lets the user correct them."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard.ui import session
from dashboard.ui.confirm import ask_first
from dashboard.ui.show import download
from engine.data import words
from engine.od.routes import Choice
from engine.od.service import Measure, Service
from engine.od.traffic import traffic_of
from engine.runs.runs import list_runs

NUMBERS = {
    "headway_min": st.column_config.NumberColumn("Headway, minutes", min_value=0.1, max_value=600, step=0.1),
    "train_capacity": st.column_config.NumberColumn("Riders per train", min_value=1, max_value=100_000, format="%,d"),
    "minutes": st.column_config.NumberColumn("Minutes", min_value=0.1, max_value=600, step=0.1),
}
IN_WORDS: dict[Measure, str] = {"minutes": "run times", "headway_min": "headway", "train_capacity": "train size"}


def service_panel() -> None:
    traffic = traffic_of(session.current().dataset)
    sections, choice = traffic.sections, Choice()
    lines = sections.by_line()
    assumed = [[name for measure, name in IN_WORDS.items() if row[f"assumed_{measure}"]] for _, row in lines.iterrows()]
    count = sum(map(bool, assumed))
    headline = f"Part of the service is assumed on {count} of {words.plural(len(lines), 'line')}"
    st.subheader(headline if count else "Every line has its run times, headway and train size", anchor=False)
    table = lines[["headway_min", "train_capacity"]].assign(
        **{
            "End to end, minutes": lines["minutes"].round(),
            "Assumed": [words.listing(each).capitalize() for each in assumed],
        }
    )
    _editor("lines", table.rename_axis("Line").reset_index(), [(line, ()) for line in lines.index])
    st.caption(
        "Type over a value to correct it, or clear it to take that back. Edits are kept with the dataset, and the "
        "commands use them too. An assumed train is just large enough for the line's highest load on any day. "
        f"A change of trains is taken to need {choice.change_minutes:g} minutes' walk, unless the network gives "
        "its own, and half a headway."
    )
    line = st.selectbox("Run times of", lines.index, key="line", bind="query-params", width=300)
    runs = sections.table.iloc[sections.along(line, outward=True)]
    table = runs[["from", "to", "minutes", "assumed_minutes"]].set_axis(["From", "To", "minutes", "Assumed"], axis=1)
    _editor(f"runs-{line}", table, [(line, ends) for ends in zip(runs["from"], runs["to"], strict=True)])
    edits, unedited = traffic.service.edits, traffic.service.model_copy(update={"edits": ()})
    consequence = f"This drops your {words.plural(len(edits), 'edit')}"
    ask_first("Drop all edits", consequence, lambda: save_service(unedited), disabled=not edits)


def _editor(name: str, table: pd.DataFrame, places: Sequence[tuple[str, tuple[str, ...]]]) -> None:
    """`places` has the line, and the stations if any, that each row is about."""
    key = f"service-{name}-{st.session_state.get('service-saves', 0)}"  # A new key forgets what was typed.

    def save() -> None:
        here = session.current()
        service = traffic_of(here.workspace.open(here.version)).service  # Another visitor may have edited it since.
        for row, values in st.session_state[key]["edited_rows"].items():
            line, stations = places[row]
            for measure, value in values.items():
                service = service.with_value(line, stations, measure, value)
        save_service(service)

    fixed = [column for column in table if column not in NUMBERS]
    st.data_editor(
        table, hide_index=True, column_config=NUMBERS, disabled=fixed, key=key, on_change=save, placeholder=""
    )
    download("Table", lambda: table, f"service-{name.partition('-')[0]}", kind="tertiary")


def save_service(service: Service) -> None:
    here = session.current()
    # A waiting run would read the new service, and be stored as the answer for the old one.
    for run in list_runs(here.workspace, "jobs"):
        if run.request.spec.target == "sections" and run.request.dataset.name == here.version.name:
            run.cancel()
    here.workspace.save_service(here.version.name, service)
    st.session_state["service-saves"] = st.session_state.get("service-saves", 0) + 1
