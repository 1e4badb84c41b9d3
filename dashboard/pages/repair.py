from typing import get_args

import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.show import show
from dashboard.ui.watch import watch
from dashboard.views.repair import Leaderboard, TruthAgainstRepair
from engine.repair.imputer import IMPUTERS
from engine.repair.scenarios import Scenario, Shape
from engine.runs import worker
from engine.runs.specs.repair import RepairTrial

here = session.current()
answer = st.container()
with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
    target = controls.target(here.dataset.targets)
    shape = st.selectbox(
        "Lose counts as", get_args(Shape), format_func=str.capitalize, key="loss", bind="query-params", width=170
    )
    rate = st.slider("Share lost", 5, 90, 30, 5, "%d%%", key="rate", bind="query-params")
    model = controls.model(IMPUTERS, "imputer")
    with st.popover("Settings", icon=":material/tune:"):
        settings = controls.settings(model, IMPUTERS[model])
        seed = st.number_input(
            "Seed", 0, 1_000_000, key="seed", bind="query-params", help="Another seed hides other counts."
        )

scenario = Scenario(shape=shape, rate=rate / 100, seed=seed)
trials = {
    name: RepairTrial.create(target=target, model=name, settings=settings if name == model else {}, scenario=scenario)
    for name in IMPUTERS
}
slow = {name: here.run(trial) for name, trial in trials.items() if not IMPUTERS[name].is_quick}
worker.submit(*slow.values())
ready = [trial for name, trial in trials.items() if name not in slow or slow[name].status().stage == "done"]
with answer:
    show(Leaderboard(runs=tuple(ready)), lead=True, with_table=True)
watch(list(slow.values()))
with st.container(horizontal=True):
    series = controls.series(target)
show(
    TruthAgainstRepair(
        run=trials[model] if trials[model] in ready else trials["profile"], series=series, days=here.days
    )
)
