"""Loading files: see how each is read, answer what the files cannot say, then store."""

from collections.abc import Sequence
from typing import Any
from zoneinfo import available_timezones

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.ui import session
from dashboard.ui.readings import for_page, show_readings
from dashboard.ui.show import plain, show_facts
from dashboard.views.data import contents
from engine.data import words
from engine.data.bundled import bundled
from engine.data.dataset import Dataset
from engine.data.errors import Ambiguous, FaregateError
from engine.data.model import Update
from engine.ingest.kinds import ROLES
from engine.ingest.names import unplaced
from engine.ingest.options import ImportOptions
from engine.ingest.preview import Preview, previews
from engine.ingest.sources import Upload
from engine.runs.importing import memory, prepare_import
from engine.runs.workspace import DEMO, MAX_NAME_LENGTH, Workspace

QUESTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "date_order": ("Which comes first in a date?", {"dmy": "The day", "mdy": "The month"}),
    "decimal": ("Which is the decimal mark?", {".": "The point", ",": "The comma"}),
    "cumulative": ("What are the counts?", {True: "Running counters", False: "Riders per interval"}),
    "match_names": ("Are these pairs of names the same stations?", {True: "Yes", False: "No"}),
}
IGNORED = "(not used)"


def upload_panel(workspace: Workspace) -> None:
    batch = st.session_state.setdefault("uploads", 0)
    files = st.file_uploader(
        "Counts, OD or raw taps, with a network, weather or events if you have them",
        accept_multiple_files=True,
        key=f"files-{batch}",
        help=(
            "CSV, Parquet, xlsx, zip or gz, as your system exports them. A network may also be GTFS, GeoJSON or a "
            "zipped shapefile."
        ),
    )
    if not files:
        st.session_state.pop("import", None)
        _templates()
        return
    state = st.session_state.setdefault("import", {})
    if state.get("files") != (ids := [file.file_id for file in files]):
        state.clear()
        state |= {"files": ids, "questions": {}, "corrections": {}, "names": {}, "others": []}

    name, add = _destination(workspace, files)
    verdict, is_unsure_of_columns = st.container(), False
    given = _answers(state["questions"])
    given |= {"same_stations": _confirmed(state["names"], state["others"])} | _more_options()
    sources = [Upload(file.name, file) for file in files]
    try:
        options = ImportOptions.create(**given, **_corrected(state["corrections"]))
        if "previews" not in state or state.get("encoding") != options.encoding:
            state |= {"previews": previews(sources, options, memory(workspace, name)), "encoding": options.encoding}
        dataset = _read(workspace, name, sources, options, add, state, verdict)
    except Ambiguous as question:
        is_unsure_of_columns = question.option == "columns"
        if not is_unsure_of_columns and question.option not in state["questions"]:
            state["questions"][question.option] = question
            st.rerun()
        verdict.warning(plain(question.without_remedy), icon=":material/help:")
    except FaregateError as error:
        verdict.error(for_page(f"{error} Nothing was stored."), icon=":material/error:")
    else:
        names, others = _names_to_ask_about(dataset)
        if new := {name: other for name, other in names.items() if name not in state["names"]}:
            state |= {"names": state["names"] | new, "others": sorted({*others, *state["others"]})}
            st.rerun()
        with verdict:
            summary = contents(dataset)
            st.subheader(plain(f"Ready to store: {summary.headline}"), anchor=False)
            show_facts(summary.facts)
        st.button("Store", type="primary", icon=":material/save:", on_click=_store, args=(workspace, name, dataset))
        earlier = workspace.manifest(workspace.find(name)).readings if add else ()
        show_readings(dataset.manifest, key="new", skip=len(earlier))
    for preview in state.get("previews", []):
        _correct(preview, state["corrections"], is_open=is_unsure_of_columns)


def _destination(workspace: Workspace, files: Sequence[UploadedFile]) -> tuple[str, bool]:
    suggestion = files[0].name.split(".")[0][:MAX_NAME_LENGTH]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stored = [name for name in workspace.names() if name != DEMO]
        if stored and (
            name := st.selectbox("Add to", stored, None, placeholder="A new dataset", key="add-to", width=300)
        ):
            return name, True
        name = " ".join(st.text_input("Name", suggestion, MAX_NAME_LENGTH, key="name", width=300).split())
        if name == DEMO or name not in workspace.names():
            return name, False
        ways = ["Add to it", "Start it afresh"]
        help_text = "Either way this makes a new version, and the old one stays."
        return name, st.radio("This name exists", ways, horizontal=True, help=help_text) == ways[0]


def _read(
    workspace: Workspace,
    name: str,
    sources: list[Upload],
    options: ImportOptions,
    add: bool,
    state: dict[str, Any],
    where: Any,
) -> Dataset:
    """Again only if the request has changed: a month of taps takes a while."""
    request = (name if name in workspace.names() or name in (DEMO, "") else None, options, add)
    if state.get("request") != request:
        bar = where.empty()

        def progress(update: Update) -> None:
            bar.progress(update.fraction, plain(update.message))

        try:
            outcome: Dataset | FaregateError = prepare_import(
                workspace, name, sources, options, add=add, progress=progress
            )
        except FaregateError as error:
            outcome = error.with_traceback(None)  # Its frames hold the rows.
        bar.empty()
        state |= {"request": request, "outcome": outcome}
    if isinstance(state["outcome"], FaregateError):
        raise state["outcome"]
    return state["outcome"]


def _answers(questions: dict[str, Ambiguous]) -> dict[str, Any]:
    """The time zone, the interval and the encoding are among the other options."""
    answers: dict[str, Any] = {}
    for option, question in questions.items():
        if option in QUESTIONS:
            label, choices = QUESTIONS[option]
            if option == "match_names":
                st.caption(plain("; ".join(question.choices)))
            answers[option] = st.radio(
                label, list(choices), None, choices.__getitem__, horizontal=True, key=f"answer-{option}"
            )
        elif option == "values":
            with st.container(horizontal=True):
                meanings = {
                    code: st.selectbox(
                        plain(f"Code {code} means"),
                        ["entry", "exit", "bus", "other"],
                        None,
                        key=f"answer-code-{code}",
                        width=170,
                    )
                    for code in question.choices
                }
            if all(meanings.values()):
                answers[option] = {
                    action: [code for code in meanings if meanings[code] == action] for action in meanings.values()
                }
    return answers


def _names_to_ask_about(dataset: Dataset) -> tuple[dict[str, str | None], list[str]]:
    """Each doubtful name with the proposed match, if there is one; and the names that it may become."""
    proposed, (strays, uncounted) = dataset.manifest.lookalikes, unplaced(dataset)
    unmatched = [name for name in strays if name not in proposed and uncounted]
    return dict.fromkeys(unmatched) | proposed, sorted({*uncounted, *proposed.values()})


def _confirmed(names: dict[str, str | None], others: list[str]) -> dict[str, str]:
    if not names:
        return {}
    st.write(
        f"**{words.plural(len(names), 'station name')} to check.** Tick each proposed match that is right, or choose "
        "another. The least sure come first, and the rest stay apart."
    )
    everything = any(names.values()) and st.checkbox("Accept every proposed match", key="answer-all-names")
    rows: list[dict[str, Any]] = [
        {"name": name, "other": other, "same": everything and bool(other)} for name, other in names.items()
    ]
    edited = st.data_editor(
        rows,
        column_config={
            "name": st.column_config.TextColumn("In the files", disabled=True),
            "other": st.column_config.SelectboxColumn("Is the same station as", options=others),
            "same": st.column_config.CheckboxColumn("Accept the proposal"),
        },
        placeholder="Choose",
        key="answer-names",
        height=min(35 * len(names) + 38, 320),
    )
    return {
        row["name"]: row["other"]
        for row in edited
        if row["other"] and (row["same"] or row["other"] != names[row["name"]])
    }


def _more_options() -> dict[str, Any]:
    asked = {"timezone", "interval", "encoding"} & set(st.session_state["import"]["questions"])
    with st.expander("Holidays, time zone and other options", expanded=bool(asked)), st.container(horizontal=True):
        return {
            "country": st.text_input("Country, for holidays", placeholder="IN, or US-MA", width=170) or None,
            "timezone": st.selectbox("Time zone", sorted(available_timezones()), None, width=220),
            "day_start": st.text_input("Service day starts", placeholder="03:00", width=150) or None,
            "interval": st.selectbox(
                "Sum to", ["5min", "10min", "15min", "30min", "1h", "1d"], None, placeholder="As it is", width=130
            ),
            "od_stamp": st.selectbox("OD is stamped by", ["entry", "exit"], None, placeholder="Work it out", width=160),
            "transfer_window": st.number_input("Minutes to a bus", 1, 240, None, placeholder="30", width=150),
            "longest_trip": st.number_input("Longest trip, minutes", 10, 1440, None, placeholder="240", width=150),
            "encoding": st.text_input("Text encoding", placeholder="Work it out", width=150) or None,
            "all_routes": st.checkbox("Take a GTFS feed's buses too") or None,
            "simulated": st.checkbox("These data are simulated") or None,
        }


def _correct(preview: Preview, corrections: dict[str, tuple[str, dict[str, str]]], *, is_open: bool) -> None:
    with st.expander(plain(f"Correct how {preview.name} is read"), is_open, icon=":material/table_edit:"):
        st.dataframe(preview.rows)
        kind = st.selectbox(
            "It holds", list(ROLES), list(ROLES).index(preview.kind), key=f"kind-{preview.signature}", width=170
        )
        proposed = {column: role for role, column in preview.roles.items() if role in ROLES[kind]}
        options, roles = [IGNORED, *ROLES[kind]], {}
        with st.container(horizontal=True):
            for column in preview.rows.columns[:16]:  # A wide table's further columns are counts.
                key = f"role-{preview.signature}-{kind}-{column}"
                role = st.selectbox(
                    plain(column),
                    options,
                    options.index(proposed.get(column, IGNORED)),
                    lambda name: name.replace("_", " "),
                    key,
                    width=170,
                )
                roles[role] = column
        roles.pop(IGNORED, None)
        st.button(
            "Read it this way",
            key=f"use-{preview.signature}",
            on_click=corrections.__setitem__,
            args=(preview.signature, (kind, roles)),
        )


def _corrected(corrections: dict[str, tuple[str, dict[str, str]]]) -> dict[str, Any]:
    return {
        "kinds": {signature: kind for signature, (kind, _) in corrections.items()},
        "layouts": {signature: roles for signature, (_, roles) in corrections.items()},
    }


def _store(workspace: Workspace, name: str, dataset: Dataset) -> None:
    try:
        version = workspace.store(name, dataset)
    except (FaregateError, OSError) as error:
        st.toast(plain(f"Nothing was stored: {error}"), icon=":material/error:", duration="infinite")
        return
    if context := get_script_run_ctx():  # Streamlit would keep the uploads in memory until the tab closes.
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    st.session_state["uploads"] += 1
    session.switch_to(version.name)
    st.toast(plain(f"Stored {version}."), icon=":material/check:")


def _templates() -> None:
    with st.popover("Templates", icon=":material/description:"):
        st.caption("Small, simulated examples. Your own files need not look like them.")
        for path in sorted(bundled("sample_data/uploads").iterdir()):
            label = path.stem.removeprefix("simulated-").replace("-", " ").capitalize().replace("Od", "OD")
            st.download_button(
                label, path.read_bytes, path.name, on_click="ignore", type="tertiary", icon=":material/download:"
            )
