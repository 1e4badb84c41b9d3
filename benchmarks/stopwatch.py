"""Times a page's controls in Chromium, as its visitor would feel them."""

import re
import statistics

from benchmarks.measure import row
from tests import browser

# From the next key or click until the script has run, and every chart that it sent is on the page.
STOPWATCH = """() => {
    const app = document.querySelector("[data-testid=stApp]");
    const all = selector => [...app.querySelectorAll(selector)];
    const words = () => all("h2, h3, [data-testid=stMetricValue]").map(part => part.textContent).join();
    const isDrawn = () => !all("[data-testid=stSkeleton], [data-testid=stPlotlyChart]:not(:has(.main-svg))").length;
    const before = words();
    window.answered = new Promise(resolve => {
        let start, hasRun;
        for (const kind of ["keyup", "pointerup"]) addEventListener(kind, () => start ??= performance.now(), true);
        const watch = new MutationObserver(() => {
            const state = app.dataset.testScriptState;
            hasRun ||= start && (state === "running" || words() !== before);
            if (hasRun && state === "notRunning" && isDrawn()) watch.disconnect(), resolve(performance.now() - start);
        });
        watch.observe(document.body, {subtree: true, childList: true, characterData: true, attributes: true});
    });
}"""


def answer_seconds(page, act, prepare=lambda: None):
    page.wait_for_timeout(600)
    prepare()
    page.evaluate(STOPWATCH)
    act()
    return (
        page.evaluate("() => Promise.race([window.answered, new Promise(done => setTimeout(done, 20000, NaN))])") / 1000
    )


def slide(page, label, times=7, key="ArrowRight"):
    slider = page.get_by_role("slider", name=label).first
    return [answer_seconds(page, lambda: slider.press(key)) for _ in range(times)]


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


def visit(page, address):
    page.goto(address)
    page.locator("h2").first.wait_for()
    browser.settle(page)
    page.wait_for_timeout(300)
