import pytest
from axe_playwright_python.sync_playwright import Axe

from dashboard.app import PAGES
from tests import browser

pytestmark = pytest.mark.slow

WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}


def test_every_page_meets_wcag_aa_in_light_and_dark(visitor):
    faults = set()
    visitor.arrive()
    for name in PAGES:
        visitor.go_to(name)
        visitor.page.mouse.move(0, 0)
        for scheme in ("dark", "light"):
            visitor.page.emulate_media(color_scheme=scheme)
            browser.settle(visitor.page)
            for rule in Axe().run(visitor.page, options=WCAG_AA).response["violations"]:
                faults |= {(name, scheme, rule["id"], node["html"][:80]) for node in rule["nodes"]}
    assert not faults
