"""A seeded walk through every page, by a visitor who double-clicks and never presses Enter.

After each step there is no traceback, the address gives a fresh browser the same headlines, and nothing stored has
changed but what the step named.
"""

import os
import re
import shutil
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import cycle
from random import Random
from urllib.parse import parse_qs, urlsplit

import pandas as pd
from playwright.sync_api import TimeoutError as Missed

import faregate
from dashboard.app import PAGES
from engine.drivers.ahp import Expert
from engine.runs.runs import list_runs
from engine.runs.workspace import Workspace
from tests import browser, undated
from tests.dashboard.walk import screen, stored
from tests.helpers import SAMPLES, commuters

HOW_OFTEN = {
    **{"button": 7, "popover": 5, "box": 5, "tab": 4, "list": 5, "segment": 3},
    **{"option": 2, "slider": 2, "date": 1, "menu": 1, "chart": 1},
}
TYPED = ["Plan A", "plan a", "北线 *x*", "town", "1,600", "3,5", "12", "2", "0", "-1", "", "9" * 12]
NOT_PRESSED = ("Present", "Sign out")
"""They leave the pages."""
QUICK_TO_RUN = ("repair", "ranking")
PICTURES = ["*/PlotlyChart.*", "*/DeckGlJsonChart.*", "*/DataFrame.*"]
QUIET_MS, PATIENT_MS, HELD_MS = 200, 2000, 350


def stock(workspace):
    """Small datasets of each kind. One that a walk has deleted or renamed is made again."""
    if "town" not in workspace.names():
        counts = commuters(days=28, stations=5)
        at_d, hours = counts["station"].eq("D"), counts["time"]
        counts.loc[at_d & hours.between("2026-03-18 08:00", "2026-03-18 10:00"), "entries"] = 0
        lines = pd.DataFrame({"line": [*["Red"] * 3, *["Blue"] * 3], "seq": [0, 1, 2] * 2, "station": list("ABCDBE")})
        faregate.import_data(counts, lines, name="town", simulated=True)
        for name in ("Operations", "Finance"):
            workspace.documents("town", "experts", Expert).save(name, Expert())
    if "daily" not in workspace.names():
        daily = commuters(days=90).groupby([pd.Grouper(key="time", freq="D"), "station"]).sum()
        faregate.import_data(daily, name="daily", simulated=True)
    if "typical" not in workspace.names():
        workspace.store("typical", undated.city())


@contextmanager
def walking(chromium, home, seed):
    """Slow models stay in the queue, since the walk holds the worker's lock."""
    port, workspace = browser.free_port(), Workspace(home)
    command = [shutil.which("faregate"), "--port", str(port), "--no-browser", "--base-map", "off"]
    stock(workspace)
    with (
        workspace.lock("worker"),
        (home / "server.log").open("w") as log,
        browser.serving(command, port, env=os.environ | {"FAREGATE_HOME": str(home)}, stderr=log) as (_, address),
    ):
        walker = Walker(chromium, address, workspace, seed)
        yield walker
        walker.page.context.close()
        walker.colleague.context.close()
    assert "Traceback" not in (logged := (home / "server.log").read_text("utf-8")), logged


def _second_browser(chromium):
    """It loads no scripts for pictures, which would take most of the time."""
    page = browser.new_page(chromium, viewport={"width": 800, "height": 300}, device_scale_factor=0.5)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.setBlockedURLs", {"urls": PICTURES})
    return page


class Walker:
    def __init__(self, chromium, address, workspace, seed):
        self.workspace, self.random = workspace, Random(seed)
        self.page = browser.new_page(chromium, viewport={"width": 1280, "height": 800}, device_scale_factor=0.5)
        self.colleague = _second_browser(chromium)
        self.tally, self.story = Counter(), []
        self._pages = cycle(self.random.sample(list(PAGES), len(PAGES)))
        self._ever, self._typed_in, self._reopened, self._labels = set(), set(), set(), []
        self.page.goto(f"{address}/?dataset=town")
        self._look = screen.at_rest(self.page, QUIET_MS)

    def step(self, *, to_next_page):
        stock(self.workspace)
        before, self._labels = stored.items_in(self.workspace), []
        self._ever |= set(before)
        typings = self.tally["typing"]
        address, on_screen = urlsplit(self._look["address"]), self.page.evaluate(screen.WORDS)
        self.story.append(f"At {address.path}?{address.query}")
        try:
            self._go_to(next(self._pages)) if to_next_page else self._act()
        except Missed:  # It moved, or something was over it.
            self.tally["missed"] += 1
        self._look = screen.at_rest(self.page, QUIET_MS)
        self._check_link()
        after = stored.items_in(self.workspace)
        if self.tally["typing"] > typings:
            self._typed_in |= {item[::2] for item in set(before) ^ set(after)}
        stored.check_changes(
            before,
            after,
            page=address.path.strip("/").capitalize(),
            labels=self._labels,
            dataset=parse_qs(address.query)["dataset"][0].rpartition("~")[2],
            on_screen=" ".join([on_screen, *TYPED]),
            ever=self._ever,
            typed_in=self._typed_in,
        )
        self.tally.update(steps=1, stores=int(before != after))
        self._finish_quick_runs()

    def _act(self):
        controls, chance = self._controls(), self.random.random()
        is_in_popover = any(control["isInPopover"] for control in controls)
        if not controls or (is_in_popover and chance < 0.15):
            self._note("Escape")
            self.page.keyboard.press("Escape")
        elif not is_in_popover and chance < 0.06:
            self._use(next(control for control in controls if control["label"] == "Dataset"))
        elif chance > 0.98:
            self._travel()
        elif chance < 0.25 and self.page.url.count("/data?") and not is_in_popover:
            self._upload()
        else:
            self._use(self._pick(controls))

    def _controls(self):
        return [control for control in self.page.evaluate(screen.CONTROLS) if control["label"] not in NOT_PRESSED]

    def _pick(self, controls):
        kinds = sorted({control["kind"] for control in controls})
        [kind] = self.random.choices(kinds, [HOW_OFTEN[kind] for kind in kinds])
        return self.random.choice([control for control in controls if control["kind"] == kind])

    def _use(self, control):
        kind, element = control["kind"], self.page.locator(control["selector"])
        self._note(kind, control["label"])
        if kind == "box":
            self._type_and_click(element)
        elif kind in ("list", "menu"):
            element.click(timeout=3000)
            self._choose_from(self.page.get_by_role("option" if kind == "list" else "menuitem"))
        elif kind in ("slider", "date"):
            keys = ["ArrowLeft", "ArrowRight"] if kind == "slider" else ["ArrowUp", "ArrowDown"]
            element.press(self.random.choice(keys), timeout=3000)
            element.blur(timeout=3000)
            self.page.wait_for_timeout(HELD_MS)
        else:
            self._click(element, force=kind == "chart")

    def _click(self, element, **options):
        is_double = self.random.random() < 0.35
        self.tally["double clicks"] += is_double
        self.story[-1] += ", twice" if is_double else ""
        element.click(click_count=1 + is_double, delay=self.random.choice([0, 60, 110]), timeout=3000, **options)

    def _choose_from(self, options):
        options.first.wait_for(timeout=3000)
        option = options.nth(self.random.randrange(min(options.count(), 7)))
        self._note("choice", text := option.inner_text(timeout=3000))
        self._click(option) if text == "Pin to the story" else option.click(timeout=3000)
        if text == "Link to this":
            self._check_shared_link()
        elif self.page.get_by_role("listbox").count():
            self.page.keyboard.press("Escape")

    def _type_and_click(self, box):
        """The click is on the form's own button, if there is one, more often than not."""
        others = [each for each in self._controls() if each["kind"] in ("button", "tab", "option", "popover")]
        buttons = [each for each in others if each["kind"] == "button"]
        box.fill(text := self.random.choice(TYPED), timeout=3000)
        self._note("typing", text)
        if others:
            other = self._pick(buttons if buttons and self.random.random() < 0.7 else others)
            self._note(other["kind"], other["label"])
            self._click(self.page.locator(other["selector"]))
        else:
            self.page.mouse.click(700, 10)
        self.page.wait_for_timeout(HELD_MS)

    def _go_to(self, title):
        self._note("page", title)
        self.page.keyboard.press("Escape")
        self._click(self.page.get_by_test_id("stSidebar").get_by_role("link", name=title, exact=True))

    def _travel(self):
        if self.random.random() < 0.5 and len(self.story) > 50:
            self._note("Back")
            self.page.go_back()
        else:
            self._note("Reload")
            self.page.reload()

    def _upload(self):
        name = self.random.choice(["simulated-counters.csv", "simulated-holidays.csv", "simulated-od-matrix.csv"])
        self._note("upload", name)
        self.page.locator("input[type=file]").first.set_input_files(SAMPLES / name)
        self.page.wait_for_timeout(2 * HELD_MS)

    def _note(self, kind, label=""):
        self.tally[kind] += 1
        self._labels += [label] if kind != "typing" else []
        self.story.append(f"  {kind} {label}")

    def _check_shared_link(self):
        link = self.page.get_by_role("dialog").locator("code").inner_text()
        self.page.keyboard.press("Escape")
        self._look = screen.at_rest(self.page, QUIET_MS)
        self._check_link(link)

    def _check_link(self, link=None):
        """Files that wait to be stored are in no link. A state that was reopened once is not reopened again."""
        assert not self._look["errors"], self._look["errors"]
        runs = frozenset(run.key for run in list_runs(self.workspace, "cache"))
        state = (
            link or self._look["address"],
            *self._look["headlines"],
            runs,
            frozenset(stored.items_in(self.workspace)),
        )
        if state in self._reopened or self.page.get_by_role("button", name=re.compile("^Remove .*csv")).count():
            return
        fresh = self._reopen(link or self._look["address"], QUIET_MS / 2)
        if fresh["headlines"] != self._look["headlines"]:  # On a busy machine, either may not have been at rest.
            self._look = screen.at_rest(self.page, PATIENT_MS)
            fresh = self._reopen(link or self._look["address"], PATIENT_MS)
        assert not (fresh["errors"] or fresh["lost"]), fresh
        assert fresh["headlines"] == self._look["headlines"], (fresh, self._look)
        self._reopened.add(state)
        self.tally["links reopened"] += 1

    def _reopen(self, link, quiet_ms):
        self.colleague.context.clear_cookies()
        self.colleague.goto(link, wait_until="commit")
        try:
            return screen.at_rest(self.colleague, quiet_ms)
        finally:
            self.colleague.evaluate("localStorage.clear(), sessionStorage.clear()")
            self.colleague.goto("about:blank")

    def _finish_quick_runs(self):
        """Slow ones are now and then cancelled, as by a colleague."""
        jobs = list_runs(self.workspace, "jobs")
        quick = [run for run in jobs if run.request.spec.task in QUICK_TO_RUN and run.request.dataset.name != "demo"]
        stale = jobs if self.random.random() < 0.2 else []
        for run in quick:
            with suppress(faregate.FaregateError):
                run.execute()
        for run in stale:
            run.cancel()
        if quick or stale:
            self._look = screen.at_rest(self.page, 1200)
