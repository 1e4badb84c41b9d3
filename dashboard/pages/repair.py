import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.experiment import experiment_panel
from dashboard.ui.gaps import gaps_panel
from dashboard.ui.show import explained
from dashboard.ui.trials import trials_panel

PANELS = {
    "Gaps in my data": gaps_panel,
    "How good is a repair?": trials_panel,
    "Does it help forecasts?": experiment_panel,
}

target = controls.target(session.current().dataset.targets)
tabs = st.tabs(list(PANELS), key="about", bind="query-params", on_change="rerun")
for tab, panel in zip(tabs, PANELS.values(), strict=True):
    if tab.open:
        with tab, explained():
            panel(target)
