"""Ten Chromium visitors use one dashboard, on Bengaluru and the demo city, while two models are kept in its queue."""

import argparse
import asyncio
import itertools
import os
import random
import shutil
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import numpy as np
import psutil
from playwright.async_api import TimeoutError as NoAnswer
from playwright.async_api import async_playwright

import faregate
from benchmarks.measure import row
from benchmarks.relay import Relay
from engine.runs import worker
from engine.runs.runs import Run
from engine.runs.specs.forecast import Backtest
from engine.runs.workspace import Workspace
from tests import browser

PAGES = {
    "Overview": 3,
    "Stations": 2,
    "Flows": 3,
    "Forecast": 2,
    "Repair": 1,
    "Drivers": 1,
    "What-if": 1,
    "Incidents": 1,
}
"""Each with its share of the visits."""
THINK_SECONDS = (4, 16)
CONTROLS_PER_PAGE = (2, 10)
PATIENCE_SECONDS = 120
MAIN = "[data-testid=stMain]"
SLIDERS = f"{MAIN} input[type=range]:visible:not([disabled])"
CHOICES = f"{MAIN} :is([role=tab][aria-selected=false], [role=radio][aria-checked=false]):visible:not([disabled])"
SELECTIONS = """() => Object.fromEntries([
    ...[...document.querySelectorAll("[role=combobox], input[type=range]")].map(one => [one.id, one.value]),
    ...[...document.querySelectorAll("[role=radiogroup], [role=tablist]")].map(group => [
        group.textContent, group.querySelector("[aria-checked=true], [aria-selected=true]")?.textContent]),
    // A repair's headline moves to better models as they finish.
    ["headline", location.pathname !== "/repair" && document.querySelector("h2")?.textContent],
].filter(([name, value]) => name && value))"""
# From the next key or click until the script has run and the page has taken in its last message. A browser that is
# short of CPU may never show a quick script as running, and then its last change to the page counts.
STOPWATCH = """() => {
    const app = document.querySelector("[data-testid=stApp]");
    let start, changed, ended;
    for (const kind of ["keydown", "pointerdown"])
        addEventListener(kind, () => start ??= performance.now(), {capture: true, once: true});
    window.watch?.disconnect();
    window.watch = new MutationObserver(changes => {
        if (!start || ended) return;
        changed = performance.now();
        const isNews = changes.some(change => change.attributeName);
        if (isNews && app.dataset.testScriptState === "notRunning") ended = changed;
    });
    window.watch.observe(app, {subtree: true, childList: true, attributeFilter: ["data-test-script-state"]});
    window.answer = () => [((ended ?? changed ?? performance.now()) - start) / 1000, ended !== undefined];
}"""


class Visitor:
    """Starts at a station of their own, and checks that no selection changes while they think."""

    def __init__(self, page, relay, choices, seed, tally):
        self.page, self.relay, self.choices, self.random, self.tally = page, relay, choices, random.Random(seed), tally

    async def arrive(self):
        await self.page.goto(f"{self.relay.address}/stations?{urlencode(self.choices)}")
        await self.page.get_by_role("heading", name=self.choices["station"]).first.wait_for()
        await self.settle()

    async def browse(self):
        name = "Stations"
        while True:
            try:
                for _ in range(self.random.randint(*CONTROLS_PER_PAGE)):
                    await self.think()
                    await self.use_a_control(name)
                [name] = self.random.choices(list(PAGES), list(PAGES.values()))
                await self.page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
                await self.settle()
            except (NoAnswer, TimeoutError) as error:
                self.tally["Waits given up"].append((self.page.url, repr(error)[:300]))

    async def settle(self):
        await asyncio.sleep(1)
        await self.page.wait_for_function(browser.SETTLED, polling=500)

    async def think(self):
        before = await self.page.evaluate(SELECTIONS)
        await asyncio.sleep(self.random.uniform(*THINK_SECONDS))
        after = await self.page.evaluate(SELECTIONS)
        dataset = await self.page.get_by_role("combobox", name="Dataset").input_value()
        changes = [(before[name], after[name]) for name in before.keys() & after if before[name] != after[name]]
        if changes or dataset != self.choices["dataset"]:
            self.tally["Screens that changed unasked"].append((self.page.url, changes))
        self.tally["Errors"] += await self.page.get_by_test_id("stException").all_inner_texts()

    async def use_a_control(self, page_name):
        sliders = await self.page.locator(SLIDERS).all()
        controls = sliders * 3 + await self.page.locator(CHOICES).all()
        if not controls:
            return
        control = self.random.choice(controls)
        await self.page.evaluate(STOPWATCH)
        answer = self.relay.next_answer()
        if control in sliders:
            is_at_end = await control.input_value() == await control.get_attribute("max")
            await control.press("ArrowLeft" if is_at_end else "ArrowRight")
        else:
            await control.click()
        with suppress(TimeoutError):  # A control in a form, or a slider against its twin, asks the server nothing.
            await asyncio.wait_for(self.relay.asked.wait(), 10)
        on_server = await asyncio.wait_for(answer, PATIENCE_SECONDS) if self.relay.asked.is_set() else None
        await self.settle()
        if on_server is not None:
            on_screen, was_seen_running = await self.page.evaluate("window.answer()")
            self.tally["Seconds"].append((page_name, on_server, max(on_screen, on_server)))
            if not was_seen_running:
                self.tally["Unseen"].append(page_name)


async def keep_training(tally):
    workspace = Workspace()
    version, seeds, runs = workspace.find("Bengaluru"), itertools.count(), {}
    while True:
        for model in ("lstm", "boosted"):
            status = runs[model].status() if model in runs else None
            if not (status and status.is_active):
                tally["Trained" if status and status.stage == "done" else "Errors"] += [status] if status else []
                runs[model] = Run.of(
                    workspace, version, Backtest.create(target="entries", model=model, test_days=7, seed=next(seeds))
                )
                worker.submit(runs[model])
        tally["Runs"] = list(runs.values())
        worker.wake(workspace)
        await asyncio.sleep(1)


async def watch(server, minutes, tally):
    row("Minute", "Server's MB", "Server's CPU seconds", "Controls used")
    for minute in range(1, minutes + 1):
        await asyncio.sleep(60)
        row(minute, round(server.memory_info().rss / 1e6), round(sum(server.cpu_times()[:2])), len(tally["Seconds"]))


async def new_visitor(chromium, port, number, tally):
    """Its screen is drawn at half the usual resolution, since a CPU draws the maps."""
    context = await chromium.new_context(viewport={"width": 1280, "height": 720}, device_scale_factor=0.5)
    await context.route(browser.OUTSIDE, lambda route: route.abort())
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    workspace, name = Workspace(), "demo" if number % 3 == 2 else "Bengaluru"
    choices = {"dataset": name, "station": workspace.open(workspace.find(name)).busiest_first("entries")[number]}
    visitor = Visitor(await context.new_page(), await Relay.to(port), choices, number, tally)
    await visitor.arrive()
    return visitor


async def visit(server, port, visitors, minutes):
    tally = defaultdict(list)
    async with async_playwright() as playwright, asyncio.TaskGroup() as group:
        chromium = await playwright.chromium.launch(executable_path=browser.CHROMIUM, args=browser.FLAGS)
        team = [await new_visitor(chromium, port, number, tally) for number in range(visitors)]
        tasks = [group.create_task(work) for work in (keep_training(tally), *(visitor.browse() for visitor in team))]
        await watch(server, minutes, tally)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await chromium.close()
    for run in tally["Runs"]:
        run.cancel()
    return tally


def report(tally):
    print()
    row("Page", "Controls", "Server: within 1 s", "Median", "95th", "On screen: within 1 s", "Median", "95th")
    for name in [*sorted({page for page, *_ in tally["Seconds"]}), "all"]:
        seconds = np.array([pair for page, *pair in tally["Seconds"] if name in (page, "all")])
        figures = [(f"{(one <= 1).mean():.0%}", *np.quantile(one, [0.5, 0.95])) for one in seconds.T]
        row(name, len(seconds), *figures[0], *figures[1])
    print(f"\nModels trained meanwhile: {len(tally['Trained'])}")
    print(f"Controls timed by the page's last change: {len(tally['Unseen'])}")
    for fault in ("Errors", "Screens that changed unasked", "Waits given up"):
        print(f"{fault}: {len(tally[fault])}", *tally[fault][:20], sep="\n  ")


def main(data, home, visitors, minutes):
    os.environ["FAREGATE_HOME"] = str(home)
    files = ["station-hourly.parquet", "station-hourly-exits.parquet", "stationpair-hourly.parquet", "network.csv"]
    faregate.import_data(*(data / "bengaluru" / file for file in files), name="Bengaluru")
    port = browser.free_port()
    command = [shutil.which("faregate"), "--port", str(port), "--no-browser", "--base-map", "off"]
    with browser.serving(command, port, cwd=home) as (process, _):
        tally = asyncio.run(visit(psutil.Process(process.pid), port, visitors, minutes))
    report(tally)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real ridership, with a folder for each city")
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--visitors", type=int, default=10)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(home=Path(scratch), **vars(parser.parse_args()))
