import faregate
from tests.dashboard.test_pages import open_page, press, text_of
from tests.engine.incidents.test_incidents import LINE, closure


def test_a_suggestion_is_costed_replayed_and_added_to_the_log():
    faregate.import_data(closure(), LINE, name="metro")
    app = open_page("Incidents", dataset="metro")
    assert "0 incidents in the log, and 1 more" in text_of(app.header)
    assert "D lost the most, and B gained the most Replayed" in text_of(app.subheader)
    press(app, "Add to the log")
    assert "1 incident in the log, and no more" in text_of(open_page("Incidents", dataset="metro").header)
