import pytest

import faregate
from dashboard.views.repair.trials import LOSSES
from engine.runs import worker
from engine.runs.runs import list_runs
from tests.dashboard.test_pages import linked, open_page, press, text_of
from tests.helpers import commuters

TRIALS = "How good is a repair?"


def test_an_outage_is_confirmed_repaired_saved_and_marked_on_the_overview(workspace):
    frame = commuters()
    frame.loc[frame["station"].eq("D") & frame["time"].between("2026-03-18 08:00", "2026-03-18 09:00"), "entries"] = 0
    faregate.import_data(frame, name="metro")
    app = open_page("Repair", dataset="metro")
    assert "1 gate outage" in text_of(app.header)
    press(app, "Confirm gate outage")
    press(app, "Repair")
    worker.drain(workspace)
    assert "2 counts repaired" in text_of(app.run().subheader)
    press(app, "Save, and use it on every page")
    assert "No gate outages" in text_of(app.header)
    assert faregate.export("metro").query("state == 'repaired'")["value"].sum() == pytest.approx(4 * 365, rel=0.1)
    assert "Measured and repaired" in text_of(open_page("Overview", dataset="metro").caption)


def test_moving_on_from_a_rate_cancels_its_slow_models(workspace):
    app = open_page("Repair", about=TRIALS)
    assert "With 30% of counts lost at random, the profile model" in text_of(app.header)
    linked(app, "rate").set_value(50).run()
    assert [run.request.spec.scenario.rate for run in list_runs(workspace, "jobs")] == [0.5] * 3


def test_moving_on_leaves_the_runs_that_a_colleague_asked_for(workspace):
    open_page("Repair", about=TRIALS)
    linked(open_page("Repair", about=TRIALS), "rate").set_value(50).run()
    assert sorted(run.request.spec.scenario.rate for run in list_runs(workspace, "jobs")) == [0.3] * 3 + [0.5] * 3


def test_every_way_of_losing_counts_gives_an_answer():
    app = open_page("Repair", about=TRIALS)
    for shape, phrase in LOSSES.items():
        linked(app, "loss").set_value(shape).run()
        assert not app.exception
        assert phrase in text_of(app.header)
        assert "counts hidden" in text_of(app.subheader)


@pytest.mark.parametrize(
    ("picture", "words"), [("Models", "3 models on"), ("Errors", "By station"), ("Every share", "Even with 90% lost")]
)
def test_a_link_opens_each_picture_of_a_trial_before_the_slow_models_are_done(picture, words):
    assert words in text_of(open_page("Repair", about=TRIALS, show=picture).subheader)


def test_no_repair_is_offered_where_there_was_no_outage():
    frame = commuters()
    frame.loc[frame["station"].eq("D") & frame["time"].dt.day.between(9, 17), ["entries", "exits"]] = 0
    faregate.import_data(frame, name="metro")
    labels = [button.label for button in open_page("Repair", dataset="metro").button]
    assert "Confirm closure" in labels and "Repair" not in labels
