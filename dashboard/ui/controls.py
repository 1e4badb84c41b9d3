"""Controls that several pages have. Each is kept in the URL under its key."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

import streamlit as st

from dashboard.ui import session
from dashboard.ui.text import plain
from dashboard.views.series import Series, name_of
from engine.data import words
from engine.data.arrays import Times
from engine.data.manifest import Target
from engine.data.model import Model
from engine.explore.days import PARTS, DayKind, DayPart, Days
from engine.od.traffic import traffic_of

T = TypeVar("T")

TARGET_NAMES = {
    "entries": "Entries",
    "exits": "Exits",
    "od": "OD trips",
    "sections": "Section loads",
    "transfers": "Bus transfers",
}
DAY_KINDS: dict[DayKind, str] = {"all": "All", "workdays": "Workdays", "days off": "Days off"}


def choice(label: str, options: Sequence[T], *, key: str, **settings: Any) -> T:
    """A list whose options follow the data. A choice that is no longer among them leaves the URL too."""
    if (chosen := st.session_state.get(key)) is not None and chosen not in options:
        st.session_state[key] = options[0] if settings.get("index", 0) == 0 else None
    return cast(T, st.selectbox(label, options, key=key, bind="query-params", **settings))


def segments(label: str, names: Mapping[T, str], *, key: str, **settings: Any) -> T:
    """A few options side by side, of which the first is chosen to begin with."""
    settings |= {"default": next(iter(names)), "format_func": names.__getitem__, "bind": "query-params"}
    return cast(T, st.segmented_control(label, list(names), required=True, key=key, **settings))


def target(options: Sequence[Target]) -> Target:
    return choice("Count", options, format_func=TARGET_NAMES.__getitem__, key="count", width=150)


def days() -> Days:
    """A typical day is of one kind already."""
    if session.current().dataset.is_undated:
        return session.current().days
    kind = segments("Days", DAY_KINDS, key="days", help="Days off are weekends and public holidays.")
    return session.current().days.model_copy(update={"kind": kind})


def day_part(of: Target) -> DayPart:
    """Only those that the counts reach are offered."""
    timeline = session.current().dataset.timeline(of)
    parts = [part for part, span in PARTS.items() if timeline.slots_between(*span).any()]
    if len(parts) <= 2:
        return "all day"
    return segments(
        "Part of the day", {part: part.capitalize() for part in parts}, key="part", label_visibility="collapsed"
    )


def other_period(usual: Days, dates: Times) -> Days:
    """One to compare with, among `dates`."""
    if (dataset := session.current().dataset).is_undated:
        options = {day.name: stand_in for stand_in, day in dataset.calendar.typical_among(dates).items()}
        at = list(options.values()).index(usual.first)
        name = st.selectbox("Compare with", list(options), at, key="beside", bind="query-params", width=300)
        return Days.typical(dataset, options[name])
    limits = dates[0].item(), dates[-1].item()
    period = st.date_input(
        "Compare the period with",
        (max(usual.first, limits[0]), min(usual.last, limits[1])),
        *limits,
        key="against",
        bind="query-params",
        format="YYYY-MM-DD",
        quick_select_options=False,
        width=240,
    )
    return Days(first=period[0], last=period[-1], kind=usual.kind) if period else usual


def station(of: Target, label: str | None = None) -> str:
    """Or a line, for counts by line. The busiest comes first."""
    dataset = session.current().dataset
    if dataset.is_one_total:
        return dataset.busiest_first(of)[0]
    return choice(
        label or dataset.manifest.counted_by.capitalize(), dataset.busiest_first(of), key="station", width=300
    )


def station_or_network(of: Target) -> str | None:
    if (dataset := session.current().dataset).is_one_total:
        return None
    look = {"placeholder": "All. Type a name, or click one below", "width": 300}
    return choice(dataset.manifest.counted_by.capitalize(), dataset.busiest_first(of), index=None, key="at", **look)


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
    return origin, choice("To", partners, key="to", width=300)


def section() -> Series:
    """The busiest comes first."""
    loads = traffic_of(session.current().dataset).loads
    options = list(loads.series.iloc[(-loads.peak_per_hour).argsort(kind="stable")].itertuples(index=False, name=None))
    return choice("Section", options, format_func=name_of, key="section", width=420)


def time_of_day(hours: Sequence[int]) -> int | None:
    """An hour's first minute, or None for the whole day."""

    def name(start: int | None) -> str:
        # A slider is asked to name its last value, which may be from another day or another page.
        return "All day" if start is None else words.clock(start)

    if len(hours) < 2:
        return None
    return st.select_slider("Time of day", [None, *hours], format_func=name, key="hour", bind="query-params")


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
