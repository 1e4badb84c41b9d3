import faregate
from tests.dashboard.test_pages import open_page, press, text_of
from tests.engine.incidents.test_incidents import LINE, closure


def test_a_suggestion_is_costed_replayed_and_added_to_the_log():
    faregate.import_data(closure(), LINE, name="metro")
    app = open_page("Incidents", dataset="metro")
    assert "The counts suggest 1 incident, and the log is empty" in text_of(app.header)
    assert "C – D lost 1,300 riders" in text_of(app.subheader)
    assert "D lost the most, and B gained the most" in text_of(app.subheader)
    assert "Replayed" in text_of(open_page("Incidents", dataset="metro", about="Replay").subheader)
    press(app, "Add to the log")
    assert "1 incident in the log, and no more" in text_of(open_page("Incidents", dataset="metro").header)


def test_the_demo_opens_on_its_latest_incident_and_deleting_it_asks_first():
    app = open_page("Incidents")
    assert "24 incidents in the log, and 1 more" in text_of(app.header)
    assert "Millbrook – Foundry" in text_of(app.subheader) and "Tree on the line" in text_of(app.caption)
    assert "Delete" not in [button.label for button in app.button]
    press(app, "Yes, delete")
    assert "23 incidents in the log, and 1 more" in text_of(app.header)
