"""Every page and its controls in Chromium, on Bengaluru: with nothing else to do, and while a model trains."""

import os
import shutil
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

import psutil

import faregate
from benchmarks.flows import BENGALURU
from benchmarks.measure import data_folder, row, watched
from benchmarks.stopwatch import answer_seconds, choose, report, slide, toggle, visit
from dashboard.app import PAGES
from engine.runs import worker
from engine.runs.runs import Run, list_runs
from engine.runs.specs.forecast import Backtest
from engine.runs.workspace import Workspace
from tests import browser

EMPTY_PAGE = "import streamlit as st\nst.header(f'Value {st.slider(\"Control\", 0, 20)}')\n"
STATIONS = ["Indiranagar", "Benniganahalli", "Mahatma", "Krishnarajapura", "Mantri"]
DAY_TYPES = ["Workdays", "Days off", "All"] * 2


def steps(page):
    return [answer_seconds(page, page.get_by_text(f"{step}. ").first.click) for step in (2, 3, 4, 6, 9, 1)]


def tabs(page):
    names = page.get_by_role("tab", selected=False).all_inner_texts()
    return [answer_seconds(page, page.get_by_role("tab", name=name, exact=True).click) for name in names]


# By the page's link. No choice is made twice, but for the day types.
CONTROLS = {
    "Overview: station": ("?", lambda page: choose(page, "Station", STATIONS)),
    "Overview: day type": ("?", lambda page: toggle(page, DAY_TYPES)),
    "Overview: time of day": ("?about=Map&hour=06:00", lambda page: slide(page, "Time of day")),
    "Overview: another tab": ("?", tabs),
    "Stations: station": ("stations?", lambda page: choose(page, "Find a station", STATIONS)),
    "Data: another tab": ("data?", tabs),
    "Flows: time of day": ("flows?", lambda page: slide(page, "Time of day")),
    "Flows: day type": ("flows?", lambda page: toggle(page, DAY_TYPES)),
    "Flows: another tab": ("flows?", tabs),
    "Forecast: station": ("forecast?", lambda page: choose(page, "Station", STATIONS)),
    "Forecast: a cached run": ("forecast?", lambda page: choose(page, "Model", ["profile", "auto"] * 2)),
    "Forecast: horizon": ("forecast?", lambda page: choose(page, "Horizon", ["Next 3", "Next 7", "Next hour"])),
    "Drivers: another tab": ("drivers?", tabs),
    "What-if: level": ("what-if?", lambda page: slide(page, "Level", key="ArrowLeft")),
    "What-if: another tab": ("what-if?", tabs),
    "Incidents: another tab": ("incidents?", tabs),
    "Present: step": ("present?", steps),
    "Repair: share lost": ("repair?about=How+good+is+a+repair%3F", lambda page: slide(page, "Share lost")),
}


def app(port):
    return [shutil.which("faregate"), "--port", str(port), "--no-browser"]


def empty(port):
    flags = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    return [sys.executable, "-m", "streamlit", "run", "empty.py", f"--server.port={port}", *flags]


def first_page(chromium, command, folder):
    seconds = []
    for _ in range(3):
        port, page, start = browser.free_port(), browser.new_page(chromium), time.perf_counter()
        with browser.serving(command(port), port, cwd=folder) as (_, address):
            page.goto(address, wait_until="commit")
            page.locator("h2").first.wait_for()
            seconds.append(time.perf_counter() - start)
        page.close()
    return seconds


def tour(chromium):
    """On a server that has just started."""
    port, page = browser.free_port(), browser.new_page(chromium)
    with browser.serving(app(port), port) as (process, address):
        visit(page, f"{address}/runs")
        choose(page, "Dataset", ["Bengaluru"])
        links = [page.get_by_test_id("stSidebar").get_by_role("link", name=title) for title in PAGES]
        first, again = ([answer_seconds(page, link.click) for link in links] for _ in range(2))
        row("Opening", "First", "Again")
        for seconds in zip(PAGES, first, again, strict=True):
            row(*seconds)
        row("Control", "Median seconds", "Slowest")
        for what, (link, act) in CONTROLS.items():
            visit(page, f"{address}/{link}&dataset=Bengaluru")
            report(what, act(page))
        server = psutil.Process(process.pid)
        has_tensorflow = any("tensorflow" in mapped.path for mapped in server.memory_maps())
        print(f"The app holds {server.memory_info().rss / 1e6:.0f} MB{', with TensorFlow' * has_tensorflow}.")
    page.context.close()


@contextmanager
def training():
    """One network after another, with the next always waiting."""
    workspace, is_over = Workspace(), Event()

    def keep_training():
        for seed in count():
            if is_over.wait(2):
                return
            if sum(run.request.spec.model == "joint-if" for run in list_runs(workspace, "jobs")) < 3:
                spec = Backtest.create(target="entries", model="joint-if", test_days=7, seed=seed)
                worker.submit(Run.of(workspace, workspace.find("Bengaluru"), spec))

    (thread := Thread(target=keep_training)).start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
        print(
            f"Trained meanwhile: {sum(run.request.spec.model == 'joint-if' for run in list_runs(workspace, 'cache'))}"
        )
        for run in list_runs(workspace, "jobs"):
            run.cancel()


def briefs(home):
    row("`faregate report`", "Seconds", "MB written")
    for what, ending in (("Unprepared", "html"), ("Prepared", "html"), ("Prepared", "pptx"), ("Prepared", "xlsx")):
        out = home / f"brief.{ending}"
        seconds = watched([shutil.which("faregate"), "report", "Bengaluru", "--out", out])[1]
        row(f"{what}, .{ending}", seconds, out.stat().st_size / 1e6)


def main(data, home):
    os.environ["FAREGATE_HOME"] = str(home)
    faregate.import_data(*(data / "bengaluru" / file for file in BENGALURU), name="Bengaluru")
    (home / "empty.py").write_text(EMPTY_PAGE)
    briefs(home)
    with browser.chromium() as chromium:
        row("What", "Median seconds", "Slowest")
        report("Empty page: first page", first_page(chromium, empty, home))
        report("Faregate: first page", first_page(chromium, app, home))
        port, page = browser.free_port(), browser.new_page(chromium)
        with browser.serving(empty(port), port, cwd=home) as (_, address):
            visit(page, address)
            report("Empty page: slider", slide(page, "Control"))
        tour(chromium)
        with training():
            tour(chromium)


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(data_folder(__doc__).data, Path(scratch))
