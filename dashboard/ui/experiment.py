"""One button for the experiment of the Joint-IF paper, and its result."""

import streamlit as st

from dashboard.ui import session
from dashboard.ui.show import show
from dashboard.ui.watch import start_button, watch
from dashboard.views.experiment import RepairBeforeForecast
from engine.data import words
from engine.data.manifest import Target
from engine.forecast import experiment
from engine.runs.specs.experiment import PAPER_SETTINGS, Experiment

INPUTS = {"counts": "Counts, as published", "ratio": "Ratios to the typical day"}


def experiment_panel(target: Target) -> None:
    here = session.current()
    timeline = here.dataset.timeline(target)
    experiment.check(timeline)
    answer = st.container()
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        inputs = st.selectbox(
            "The network reads",
            list(INPUTS),
            format_func=INPUTS.__getitem__,
            key="reads",
            bind="query-params",
            width=250,
        )
        spec = Experiment.create(target=target, settings=PAPER_SETTINGS | {"inputs": inputs})
        run = here.run(spec)
        status = run.status()
        if status.stage == "done":
            hours = st.segmented_control(
                "Hours ahead", experiment.HORIZONS, default=1, required=True, key="hours-ahead", bind="query-params"
            )
        else:
            start_button("Run the experiment", run)
    watch([run], detailed=True)
    with answer:
        if status.stage == "done":
            show(RepairBeforeForecast(run=spec, hours=hours), lead=True)
            return
        seconds = experiment.seconds(spec.make_model(), len(here.dataset.busiest_first(target)), timeline)
        st.header("Does repairing the gaps first make forecasts better?", anchor=False)
        st.write(
            f"This hides {words.listing(f'{rate:.0%}' for rate in experiment.RATES)} of your {words.riders(target)}, "
            "at random and in whole station-days. Your dataset does not change. Each time, it trains Joint-IF with and "
            "without its repair, and "
            f"forecasts {words.listing(experiment.HORIZONS)} hours ahead. It takes about "
            f"{words.plural(max(1, round(seconds / 60)), 'minute')}, and goes on if you leave the page."
        )
