from dashboard.ui.experiment import experiment_panel
from dashboard.ui.gaps import gaps_panel
from dashboard.ui.show import show_tabs
from dashboard.ui.trials import trials_panel

PANELS = {
    "Gaps in my data": gaps_panel,
    "How good is a repair?": trials_panel,
    "Does it help forecasts?": experiment_panel,
}

show_tabs(PANELS)
