"""Whatever a page shows can be pinned, prepared and written in every format."""

import io

import pytest
from pptx import Presentation

from dashboard.app import PAGES
from dashboard.brief.formats import WRITERS, as_bytes
from dashboard.story.deck import deck
from dashboard.story.occasion import Occasion
from dashboard.story.outline import outline
from dashboard.story.story import Pin, Story
from dashboard.ui import session, show
from tests.dashboard.test_pages import open_page


@pytest.mark.parametrize("page", [page for page in PAGES if page not in ("Present", "Runs")])
def test_every_view_of_a_page_reaches_the_brief_as_the_page_shows_it(page, monkeypatch):
    shown, asked = {}, []

    def note(view):
        here = session.current()
        shown[type(view)] = view, Pin.of(view, here), here.render(view).headline, here

    class Watched(Occasion):
        def result(self, spec):
            asked.append(spec)
            return super().result(spec)

    monkeypatch.setattr(show, "offer", note)
    for tab in [tab.label for tab in open_page(page).tabs][1:]:
        open_page(page, about=tab)
    views, steps, headlines, (visit, *_) = zip(*shown.values(), strict=True)
    here = Watched(visit.workspace, visit.version, visit.days)
    told = deck(page, outline(Story.model_validate_json(Story(steps=steps).model_dump_json()), here), here)

    assert tuple(slide.scene.headline for slide in told.slides) == headlines
    declared = [spec for view in views for spec in view.needs(here.dataset)]
    assert all(spec in declared for spec in asked)
    files = {ending: as_bytes(told, ending) for ending in WRITERS}
    titles = [slide.shapes.title.text for slide in Presentation(io.BytesIO(files[".pptx"])).slides]
    assert tuple(titles[1 : 1 + len(headlines)]) == headlines
