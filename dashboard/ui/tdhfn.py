"""One button to train TDHFN on the days and hours that the page is about, and what it found."""

from typing import Any

import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.service import save_service
from dashboard.ui.show import download, show
from dashboard.ui.watch import start_button, watch
from dashboard.views.flows.tdhfn import FiveLayers, FlowErrors, LearnedPaths, StationArrivals
from engine.od.traffic import traffic_of
from engine.runs.specs.tdhfn import FlowNetwork, study_in
from engine.tdhfn.study import Form, Study

FORMS: dict[Form, str] = {"published": "Each station's total", "by-interval": "Each interval's entries"}


def tdhfn_panel(when: dict[str, Any]) -> None:
    here, kind = session.current(), "days off" if when["days"].kind == "days off" else "workdays"
    hours = {"first_hour": when["start"] // 60, "last_hour": -(-when["end"] // 60)}
    spec = FlowNetwork.create(settings={"days": kind} | hours)
    run = here.run(spec)
    if run.status().stage == "done":
        _findings(spec, study_in(here.result(spec)))
        return
    st.subheader("From entries alone, where do riders go, which way, and when do they arrive?", anchor=False)
    st.write(
        f"TDHFN learns that from the earlier {kind} of the whole dataset, in the hours chosen above, and is tested on "
        "the last ones. Training goes on if you leave the page."
    )
    start_button("Train TDHFN", run)
    watch([run], detailed=True)


def _findings(spec: FlowNetwork, study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        origin, *destination = controls.series("od") if study.has_paths else [controls.station("od")]
        form = controls.segments(
            "Starting from",
            FORMS,
            key="starting-from",
            help="The paper starts from each station's total entries in the period, and learns when they come.",
        )
        download("OD by interval", lambda: study.od_table(form), "tdhfn-od")
    show(FiveLayers(run=spec, origin=origin, form=form))
    if study.has_paths:
        show(LearnedPaths(run=spec, origin=origin, destination=destination[0]), with_table=True)
        _offer_shares(study)
    if len(study.arrival_slots):
        show(StationArrivals(run=spec, station=origin, form=form))
    by = controls.segments(
        "Errors by", {each: each.capitalize() for each in ("interval", "origin", "pair")}, key="errors-by"
    )
    show(FlowErrors(run=spec, by=by))


def _offer_shares(study: Study) -> None:
    service, learned = traffic_of(session.current().dataset).service, study.learned_shares()
    is_used = service.route_shares == learned
    with st.container(horizontal=True):
        st.button(
            "Go back to assumed path shares" if is_used else "Use the learned path shares for loads",
            icon=":material/undo:" if is_used else ":material/alt_route:",
            disabled=not learned,
            on_click=save_service,
            args=[service.model_copy(update={"route_shares": "" if is_used else learned})],
        )
        download("Every pair's paths", study.path_table, "tdhfn-paths")
