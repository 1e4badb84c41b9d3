import pandas as pd
from playwright.sync_api import expect

import faregate
from tests.helpers import commuters


def test_an_hour_from_another_page_that_the_forecast_lacks_gives_the_whole_day(visitor):
    counts, page = commuters(), visitor.page
    network = pd.DataFrame({"line": "Red", "seq": range(4), "station": list("ABCD")})
    faregate.import_data(counts[counts["time"] < "2026-03-22 12:00"], network, name="ends at noon")
    visitor.arrive("?dataset=ends+at+noon&about=Map")
    page.get_by_role("slider", name="Time of day").press("ArrowRight")
    visitor.acted()
    visitor.go_to("Forecast")
    visitor.open_tab("Map")
    assert page.get_by_test_id("stException").all_inner_texts() == []
    expect(page.get_by_role("heading", name="should have the most entries on Sun 22 Mar: ")).to_be_visible(
        timeout=20_000
    )
