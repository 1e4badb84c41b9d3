"""The Repair page's real gaps: what was found, the user's verdicts, and the repair."""

import pandas as pd
import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.show import download, show
from dashboard.ui.text import plain, toasted
from dashboard.ui.watch import start_button, watch
from dashboard.views.repair.gaps import GapDetail, GapList, GapSummary, RepairOutcome
from engine.data import words
from engine.data.manifest import Target
from engine.repair.gaps import Gaps, Verdict
from engine.repair.imputer import IMPUTERS
from engine.repair.reasons import Cause
from engine.runs.repairing import store_repaired, verdict_book, verdicts_on
from engine.runs.specs.repair import Repair
from engine.runs.workspace import DEMO, MAX_NAME_LENGTH

MOST_LISTED = 300


def gaps_panel() -> None:
    here = session.current()
    target = controls.target(here.dataset.targets)
    verdicts = verdicts_on(here.workspace, here.version, target)
    gaps = Gaps.of(here.dataset, target, verdicts)
    show(GapSummary(target=target, verdicts=verdicts), lead=True)
    if gaps.table.empty:
        return
    gap, picture, repair = _choose_gap(target, gaps), st.container(), None
    with st.container():
        if gaps.cells[Cause.OUTAGE].any():
            with st.container(border=True):
                repair = _repair(target, gaps)
    with picture:
        detail = {"station": gap["station"], "start": gap["start"], "end": gap["end"]}
        show(GapDetail(target=target, verdicts=verdicts, repair=None if target == "od" else repair, **detail))
    show(GapList(target=target, verdicts=verdicts), with_table=True)


def _repair(target: Target, gaps: Gaps) -> Repair | None:
    """The repair, once it is done."""
    here = session.current()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = controls.model(IMPUTERS, "imputer")
        with st.popover("Settings", icon=":material/tune:"):
            settings = controls.settings(model, IMPUTERS[model])
        start = st.container(width="content")
        accept = gaps.is_suspect.any() and st.checkbox(
            f"Also the {words.plural(gaps.is_suspect.sum(), 'outage')} that I have not confirmed",
            key="accept",
            bind="query-params",
            help="Otherwise zeros and low counts stay as they were recorded.",
        )
    spec = Repair.create(target=target, model=model, settings=settings, accept_gaps=accept, verdicts=gaps.verdicts)
    run = here.run(spec)
    stage = "done" if IMPUTERS[model].is_quick else run.status().stage
    with start:
        start_button("Repair", run, disabled=stage == "done")
    watch([run])
    if stage != "done":
        return None
    show(RepairOutcome(run=spec))
    with st.container(horizontal=True):
        with st.popover("Save as a new version", icon=":material/save:"), st.form("save-repair", border=False):
            name = "demo, repaired" if here.version.name == DEMO else here.version.name
            st.text_input(
                "Dataset", name, MAX_NAME_LENGTH, key=f"save-{here.version.name}", help="Its earlier versions stay."
            )
            st.form_submit_button("Save, and use it on every page", on_click=_save, args=[spec])
        download("All counts, repaired", lambda: here.result(spec), "repaired")
    return spec


@toasted()
def _save(spec: Repair) -> None:
    here = session.current()
    name = st.session_state[f"save-{here.version.name}"]
    saved = store_repaired(here.workspace, here.version, spec, here.result(spec), name)
    session.switch_to(saved.name)
    st.toast(plain(f"Saved as {saved}."), icon=":material/check:")


def _choose_gap(target: Target, gaps: Gaps) -> pd.Series:
    """With buttons to confirm or overrule its cause."""
    listed, interval = gaps.outages_first(), gaps.panel.timeline.interval
    # A link from a station's profile puts that station's gaps first.
    listed = listed.iloc[(listed["station"] != st.query_params.get("of")).argsort(kind="stable")][:MOST_LISTED]
    names = [f"{gap.station}, {words.during(gap.start, gap.end, interval)}" for gap in listed.itertuples()]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        gap = listed.iloc[names.index(st.selectbox("Gap", names, key="gap", bind="query-params", width=400))]
        verdict = Verdict(target=target, **gap[["station", "start", "end", "cause"]])
        book = verdict_book(session.current().workspace, session.current().version)
        for cause in Cause:
            is_current = cause == gap["cause"]
            st.button(
                f"{'Confirm' if is_current and not gap['confirmed'] else 'It was a'} {cause.in_words}",
                key=f"verdict-{cause}",
                icon=":material/check:" if is_current and gap["confirmed"] else None,
                type="primary" if is_current and not gap["confirmed"] else "secondary",
                disabled=bool(is_current and gap["confirmed"]),
                on_click=book.save,
                args=[verdict.title, verdict.model_copy(update={"cause": cause})],
            )
        if gap["confirmed"]:
            st.button("Undo", type="tertiary", on_click=book.delete, args=[verdict.title])
    return gap
