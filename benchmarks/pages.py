"""The dashboard in Chromium, on Bengaluru, beside a Streamlit page that has one control and one heading."""

import os
import re
import shutil
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import faregate
from benchmarks.measure import data_folder, row
from tests import browser

EMPTY_PAGE = "import streamlit as st\nst.header(f'Value {st.slider(\"Control\", 0, 20)}')\n"
# From the next key or click until the headings have changed and the script has finished.
STOPWATCH = """() => {
    const headings = () => [...document.querySelectorAll("h2, h3, [data-testid=stMetricValue]")]
        .map(heading => heading.textContent).join();
    const isIdle = () => document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning";
    const before = headings();
    window.answered = new Promise(resolve => {
        let start;
        for (const kind of ["keyup", "pointerup"]) addEventListener(kind, () => start ??= performance.now(), true);
        new MutationObserver(() => start && headings() !== before && isIdle() && resolve(performance.now() - start))
            .observe(document.body, {subtree: true, childList: true, characterData: true, attributes: true});
    });
}"""


def answer_seconds(page, act, prepare=lambda: None):
    page.wait_for_timeout(1200)
    prepare()
    page.evaluate(STOPWATCH)
    act()
    return (
        page.evaluate("() => Promise.race([window.answered, new Promise(done => setTimeout(done, 20000, NaN))])") / 1000
    )


def slide(page, label, times=7):
    slider = page.get_by_role("slider", name=label).first
    return [answer_seconds(page, lambda: slider.press("ArrowRight")) for _ in range(times)]


def choose(page, label, options):
    box = page.get_by_role("combobox", name=label)

    def pick(option):
        def find():
            box.click()
            box.fill(option)
            page.wait_for_timeout(400)

        return answer_seconds(page, page.get_by_role("option", name=re.compile(f"^{option}")).first.click, find)

    return [pick(option) for option in options]


def toggle(page, names):
    return [answer_seconds(page, page.get_by_role("radio", name=name, exact=True).click) for name in names]


def report(what, seconds):
    row(what, statistics.median(seconds), max(seconds))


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


def visit(page, address):
    page.goto(address)
    page.locator("h2").first.wait_for()
    page.wait_for_timeout(3000)


def main(data, home):
    os.environ["FAREGATE_HOME"] = str(home)
    files = ["station-hourly.parquet", "station-hourly-exits.parquet", "stationpair-hourly.parquet", "network.csv"]
    faregate.import_data(*(data / "bengaluru" / file for file in files), name="Bengaluru")
    (home / "empty.py").write_text(EMPTY_PAGE)

    def empty(port):
        flags = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        return [sys.executable, "-m", "streamlit", "run", "empty.py", f"--server.port={port}", *flags]

    def app(port):
        return [shutil.which("faregate"), "--port", str(port), "--no-browser"]

    row("What", "Median seconds", "Slowest")
    with browser.chromium() as chromium:
        report("Empty page: first page", first_page(chromium, empty, home))
        report("Faregate: first page", first_page(chromium, app, home))
        port, page = browser.free_port(), browser.new_page(chromium)
        with browser.serving(empty(port), port, cwd=home) as (_, address):
            visit(page, address)
            report("Empty page: slider", slide(page, "Control"))
        with browser.serving(app(port := browser.free_port()), port, cwd=home) as (process, address):
            visit(page, f"{address}/?dataset=Bengaluru&hour=06:00")
            report("Overview: time of day", slide(page, "Time of day"))
            report(
                "Overview: station",
                choose(page, "Station", ["Indiranagar", "Benniganahalli", "Mahatma", "Krishnarajapura", "Mantri"]),
            )
            report("Overview: day type", toggle(page, ["Workdays", "Days off", "All"] * 2))
            visit(page, f"{address}/flows?dataset=Bengaluru")
            report("Flows: time of day", slide(page, "Time of day"))
            report("Flows: day type", toggle(page, ["Workdays", "Days off", "All"] * 2))
            for model in ("boosted", "lstm", "auto"):
                visit(page, f"{address}/forecast?dataset=Bengaluru&forecaster={model}")
                page.get_by_role("button", name="Train").click()
                page.get_by_role("button", name=f"Whole backtest ({model})").wait_for()
            page.wait_for_timeout(11_000)  # Until the idle worker has gone.
            report("Forecast: a cached run", choose(page, "Model", ["boosted", "lstm", "auto"] * 2))
            visit(page, f"{address}/repair?dataset=Bengaluru&about=How+good+is+a+repair%3F")
            report("Repair: share lost, while slow models run", slide(page, "Share lost"))
            server = psutil.Process(process.pid)
            has_tensorflow = any("tensorflow" in mapped.path for mapped in server.memory_maps())
            print(
                f"The app holds {server.memory_info().rss / 1e6:.0f} MB. TensorFlow is "
                f"{'' if has_tensorflow else 'not '}loaded."
            )


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(data_folder(__doc__).data, Path(scratch))
