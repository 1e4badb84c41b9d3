"""What this visitor is looking at. It lives in the URL, so that a link or a reload brings it back."""

from contextlib import suppress
from pathlib import Path

import pandas as pd
import streamlit as st

from dashboard.story.occasion import Occasion, Render
from dashboard.views.view import Rendered, View, basis
from engine.data.dataset import Dataset
from engine.data.errors import Damaged, FaregateError
from engine.data.manifest import digest
from engine.data.model import quiet
from engine.explore.days import Days
from engine.runs.runs import Run, delete_dataset
from engine.runs.specs.every import AnySpec
from engine.runs.workspace import DEMO, Version, Workspace

TYPICAL_DAY = "typical-day"


class Session(Occasion):
    """Its results and views are kept for every visitor, and it never waits for a model to train."""

    def result(self, spec: AnySpec) -> pd.DataFrame:
        run = self.run(spec)
        return _result(run.key, run)

    def render(self, view: View) -> Rendered:
        about = self.dataset.fingerprint, basis(self.dataset, target="od"), digest(self.dataset.chosen_names)
        return _render(type(view).__name__, view.model_dump_json(), about, view, super().render)

    @property
    def period_in_a_link(self) -> dict[str, list[str]]:
        """The latest days move on, so a link names them."""
        if self.dataset.is_undated:
            return {TYPICAL_DAY: [self.dataset.calendar.name(self.days.first)]}
        return {"period": [str(self.days.first), str(self.days.last)]}

    def file_name(self, name: str) -> str:
        """For a download, which may be passed on without the page's notice."""
        return f"simulated-{name}" if self.dataset.manifest.simulated else name


def current() -> Session:
    return st.session_state["session"]


def choose() -> Session:
    """Draws the controls that every page shares."""
    workspace = Workspace()
    name = st.selectbox(
        "Dataset",
        workspace.names(),
        key="dataset",
        bind="query-params",
        on_change=lambda: switch_to(st.session_state["dataset"]),
    )
    versions = workspace.versions(name)
    version = versions[-1]
    if len(versions) > 1:
        numbers = [version.number for version in reversed(versions)]
        version = versions[
            st.selectbox("Version", numbers, key="version", bind="query-params", on_change=_go_to_latest_days) - 1
        ]
    if len(tickets := workspace.open(version).tickets) > 1:
        left_out = st.multiselect(
            "Leave out tickets",
            tickets,
            max_selections=len(tickets) - 1,
            key="without",
            bind="query-params",
            placeholder="Count everyone",
        )
        version = version.model_copy(
            update={"tickets": tuple(sorted(set(tickets) - set(left_out))) if left_out else ()}
        )
    dataset = workspace.open(version)
    days = _choose_typical_day(dataset) if dataset.is_undated else _choose_period(dataset)
    st.session_state["session"] = Session(workspace, version, days)
    return current()


def _choose_typical_day(dataset: Dataset) -> Days:
    options = {day.name: stand_in for stand_in, day in dataset.calendar.typical.items()}
    name = st.selectbox(
        "Typical day",
        list(options),
        list(options.values()).index(Days.latest(dataset).first),
        key=TYPICAL_DAY,
        bind="query-params",
        help="These counts have no dates. The pages show one average day at a time.",
    )
    return Days.typical(dataset, options[name])


def _choose_period(dataset: Dataset) -> Days:
    latest, whole = Days.latest(dataset), dataset.whole_days
    period = st.date_input(
        "Period",
        (latest.first, latest.last),
        whole[0].item(),
        whole[-1].item(),
        key="period",
        bind="query-params",
        format="YYYY-MM-DD",
        quick_select_options=False,
    )
    return Days(first=period[0], last=period[-1]) if period else latest


def lead_to(page: str, label: str, **choices: str) -> None:
    """A button to another page. Controls that both have keep their choice, and `choices` are for the others."""
    # Behind a plain link, Streamlit loses the choices that came from the URL and have not been touched since.
    if st.button(f":primary[{label}]", key=f"to-{page}", icon=":material/arrow_forward:", type="tertiary"):
        st.switch_page(Path(__file__).parents[1] / "pages" / f"{page.lower()}.py", query_params=choices)


def switch_to(name: str) -> None:
    """For a widget's callback. Other controls keep their choice if the new dataset offers it, and else reset."""
    st.session_state.update(dataset=name, version=Workspace().find(name).number)
    _go_to_latest_days()


def delete(name: str) -> None:
    delete_dataset(Workspace(), name)
    switch_to(DEMO)


def _go_to_latest_days() -> None:
    version = Version(name=st.session_state["dataset"], number=st.session_state["version"])
    with suppress(Damaged):  # The page says so.
        latest = Days.latest(dataset := Workspace().open(version))
        if dataset.is_undated:
            st.session_state[TYPICAL_DAY] = dataset.calendar.name(latest.first)
        else:
            st.session_state["period"] = latest.first, latest.last


@st.cache_resource(max_entries=96, show_spinner=False)
def _render(kind: str, spec: str, about: tuple[str, ...], _view: View, _draw: Render) -> Rendered:
    return _draw(_view)


@st.cache_resource(max_entries=12, show_spinner=False)
def _result(key: str, _run: Run) -> pd.DataFrame:
    """A quick model's result is not worth a place on disk."""
    spec = _run.request.spec
    result = _run.result()
    if result is None and spec.make_model().is_quick:
        result = spec.compute(_run.workspace.open(_run.request.dataset), quiet)
    if result is None:
        raise FaregateError("This result is no longer in the cache. Reload the page, and run it again.")
    return result
