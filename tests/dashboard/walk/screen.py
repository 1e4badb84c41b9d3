"""Reading a page: its headlines, and the controls that a visitor could use."""

LOOK = """() => {
    const text = (element) => element.innerText.replaceAll("\\u2060", "").trim();
    const all = (selector) => [...document.querySelectorAll(selector)];
    const app = document.querySelector("[data-testid=stApp]");
    const isDrawn = app?.dataset.testScriptState === "notRunning" && window.faregateHearsClicks;
    return {
        isDrawn: Boolean(isDrawn && !document.querySelector("[data-stale=true]")),
        address: location.href,
        headlines: all("[data-testid=stMain] :is(h2, h3)").filter((each) => each.checkVisibility()).map(text),
        errors: all("[data-testid=stException]").map(text),
        lost: all(".st-key-notices [data-testid=stAlert]").map(text),
    };
}"""
AT_REST = f"""(quiet) => {{
    const look = ({LOOK})(), seen = JSON.stringify([look.address, look.headlines]);
    if (!look.isDrawn || seen !== window.seen) Object.assign(window, {{ seen, seenAt: performance.now() }});
    return performance.now() - window.seenAt > quiet && look;
}}"""
CONTROLS = """() => {
    const KINDS = {
        tab: "[role=tab]",
        list: "input[role=combobox]",
        box: "[data-testid=stTextInput] input",
        slider: "[data-testid=stSlider] :is(input, [role=slider])",
        date: "[data-testid=stDateInput] [role=spinbutton], [data-testid=stTimeInput] [role=spinbutton]",
        option: "[data-testid=stCheckbox] label, [data-testid=stRadio] [role=radiogroup] label",
        segment: "[data-testid=stButtonGroup] :is([role=radiogroup], [role=toolbar], [role=group]) button",
        menu: "[data-testid=stMenuButton] button",
        popover: "[data-testid=stPopoverButton], [data-testid=stExpander] summary",
        button: "[data-testid=stButton] button, [data-testid=stFormSubmitButton] button",
        chart: ".js-plotly-plot .nsewdrag",
    };
    const words = (element) => {
        const copy = element.cloneNode(true);
        copy.querySelectorAll("[data-testid=stIconMaterial]").forEach((icon) => icon.remove());
        return copy.textContent.replaceAll("\\u2060", "").trim();
    };
    const label = (kind, element) => {
        if (kind === "segment") return element.closest("[aria-label]:not(button)")?.ariaLabel ?? words(element);
        return (["list", "box", "slider", "date"].includes(kind) && element.ariaLabel) || words(element);
    };
    document.querySelectorAll("[data-walk]").forEach((each) => delete each.dataset.walk);
    const open = document.querySelector("[data-testid=stPopoverBody]"), found = [];
    for (const [kind, selector] of Object.entries(KINDS)) {
        for (const element of (open ?? document).querySelectorAll(selector)) {
            const isFolded = element.parentElement.closest("details:not([open])") && element.tagName !== "SUMMARY";
            if (!element.checkVisibility() || element.disabled || element.closest("[inert]") || isFolded) continue;
            element.dataset.walk = found.length;
            const name = label(kind, element).replaceAll("\\\\", "").replaceAll("\\u2060", "");
            found.push({ kind, label: name, selector: `[data-walk="${found.length}"]`, isInPopover: Boolean(open) });
        }
    }
    return found;
}"""
WORDS = """() => [document.body.innerText, ...[...document.querySelectorAll("input")].map((box) => box.value)]
    .join(" ").replaceAll("\\u2060", "")"""


def at_rest(page, quiet_ms):
    """The page, once it has been drawn and has not changed for that long."""
    page.evaluate("window.seen = null")
    return page.wait_for_function(AT_REST, arg=quiet_ms, polling=40).json_value()
