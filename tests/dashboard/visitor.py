"""A planner at the dashboard, whose actions are counted."""

import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests import browser


class Visitor:
    """An action is a click, or a choice from a list. Each waits for the page to answer."""

    def __init__(self, page, address):
        self.page, self.address, self.actions = page, address, 0

    def arrive(self, path="?dataset=demo"):
        """Opens the first page, or that link, and starts counting."""
        self.page.goto(f"{self.address}/{path}")
        self.page.locator("h2, [data-testid=stAlert]").first.wait_for()
        browser.settle(self.page)
        self.actions = 0

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def type(self, label, text):
        """Without Enter."""
        self.page.get_by_role("textbox", name=label, exact=True).fill(text)

    def button(self, label):
        return self.page.get_by_role("button", name=re.compile(rf"(^|\s){re.escape(label)}$")).first

    def click(self, locator, **options):
        locator.click(**options)
        self.acted()

    def go_to(self, page):
        self.click(self.page.get_by_test_id("stSidebar").get_by_role("link", name=page, exact=True))

    def open_tab(self, name):
        self.click(self.page.get_by_role("tab", name=name))

    def press(self, label):
        """A button, or one segment of a segmented control."""
        self.click(self.page.get_by_test_id("stMain").locator("button").filter(has_text=label).first)

    def choose(self, label, option):
        """Types into a list, and takes the first match."""
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.click()
        box.fill(option)
        self.click(self.page.get_by_role("option", name=option).first)

    def point_at(self, mark):
        """Clicks a mark on a chart. Plotly hears of it through a layer on top, once the pointer has hovered."""
        mark.hover(force=True)
        self.page.locator(".hoverlayer .hovertext").wait_for()
        self.page.mouse.down()
        self.page.mouse.up()
        self.acted()

    def acted(self):
        """For an action made on `page` itself."""
        self.actions += 1
        self.page.wait_for_timeout(500)  # A click after typing is held for a moment.
        browser.settle(self.page)

    def reads(self, headline):
        """Waits for a heading with that text or pattern, and returns the whole of it."""
        heading = self.page.get_by_role("heading", name=headline).first
        expect(heading).to_be_visible()
        return heading.inner_text().replace("\u2060", "")
