"""Controls that several pages have. Each is kept in the URL under its key."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

import streamlit as st

from dashboard.ui import session
from dashboard.ui.show import plain
from dashboard.views.series import Series, name_of
from engine.data.manifest import Target
from engine.data.model import Model
from engine.explore.days import DayKind, Days
from engine.od.traffic import traffic_of

TARGET_NAMES = {
    "entries": "Entries",
    "exits": "Exits",
    "od": "OD trips",
    "sections": "Section loads",
    "transfers": "Bus transfers",
}
DAY_KINDS: dict[DayKind, str] = {"all": "All", "workdays": "Workdays", "days off": "Days off"}


def target(options: Sequence[Target]) -> Target:
    return st.selectbox(
        "Count", options, format_func=TARGET_NAMES.__getitem__, key="count", bind="query-params", width=150
    )


def days() -> Days:
    kind = st.segmented_control(
        "Days",
        list(DAY_KINDS),
        default="all",
        required=True,
        format_func=DAY_KINDS.__getitem__,
        key="days",
        bind="query-params",
        help="Days off are weekends and public holidays.",
    )
    return session.current().days.model_copy(update={"kind": kind})


def station(of: Target, label: str = "Station") -> str:
    """The busiest comes first."""
    return st.selectbox(
        label, session.current().dataset.busiest_first(of), key="station", bind="query-params", width=300
    )


def station_picker(of: Target) -> Callable[[str], None]:
    """For a click on a map."""
    known = session.current().dataset.busiest_first(of)
    return lambda name: st.session_state.update({"station": name} if name in known else {})


def series(of: Target) -> Series:
    if of != "od":
        return (station(of),)
    od, origin = traffic_of(session.current().dataset).demand, station(of, "From")
    partners = od.stations[(-od.totals[od.stations.get_loc(origin)]).argsort(kind="stable")]
    partners = [*partners.drop(origin, errors="ignore"), origin]
    return origin, st.selectbox("To", partners, key="to", bind="query-params", width=300)


def section() -> Series:
    """The busiest comes first."""
    loads = traffic_of(session.current().dataset).loads
    options = list(loads.series.iloc[(-loads.peak_per_hour).argsort(kind="stable")].itertuples(index=False, name=None))
    return st.selectbox("Section", options, format_func=name_of, key="section", bind="query-params", width=420)


def model(registry: Mapping[str, type[Model]], key: str) -> str:
    summaries = "\n".join(f"- **{name}**: {kind.summary()}" for name, kind in registry.items())
    return st.selectbox("Model", list(registry), key=key, bind="query-params", help=summaries, width=150)


def settings(name: str, kind: type[Model]) -> dict[str, Any]:
    """A form made from the model's typed fields."""
    chosen: dict[str, Any] = {}
    st.caption(plain(kind.summary()))
    for setting, field in kind.model_fields.items():
        common: dict[str, Any] = {"key": f"{name}.{setting}", "help": field.description, "bind": "query-params"}
        label = setting.replace("_", " ").capitalize()
        if get_origin(field.annotation) is Literal:
            options = get_args(field.annotation)
            chosen[setting] = st.selectbox(label, options, options.index(field.default), **common)
        elif field.annotation is bool:
            chosen[setting] = st.toggle(label, field.default, **common)
        else:
            limits = kind.model_json_schema()["properties"][setting]
            low, high = (
                None if limit is None else type(field.default)(limit)
                for limit in map(limits.get, ("minimum", "maximum"))
            )
            chosen[setting] = st.number_input(label, low, high, field.default, **common)
    return chosen
