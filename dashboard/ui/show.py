"""Puts views on a page."""

import re
from collections.abc import Callable, Mapping
from html import escape
from typing import Any, Literal, TypeVar

import pandas as pd
import plotly.graph_objects as go
import pydeck as pdk
import streamlit as st

from dashboard.ui import session
from dashboard.ui.share import share_menu
from dashboard.ui.text import explained, plain
from dashboard.views import maps
from dashboard.views.view import Fact, Rendered, View
from engine.data.output import table_bytes

T = TypeVar("T")

CHART_CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"]}


def show_tabs(panels: Mapping[str, T], draw: Callable[[T], None], first: str | None = None) -> None:
    """Only the open tab's panel is drawn, and the URL says which that is."""
    tabs = st.tabs(list(panels), default=first, key="about", bind="query-params", on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab, explained():
                draw(panel)


def render(view: View) -> Rendered:
    return session.current().render(view)


def show(
    view: View, *, lead: bool = False, with_table: bool = False, pick_station: Callable[[str], None] | None = None
) -> None:
    """`lead` is for the answer that a page opens with. `pick_station` is told of a click on a map."""
    name = _key_of(view)
    with explained():
        rendered = render(view)
        (st.header if lead else st.subheader)(plain(rendered.headline), anchor=False)
        if rendered.facts:
            show_facts(rendered.facts)
        if isinstance(rendered.figure, pdk.Deck):
            on_select: Any = (lambda: _picked(name, pick_station)) if pick_station else "ignore"
            st.pydeck_chart(rendered.figure, height=maps.HEIGHT, key=name, on_select=on_select, alt=rendered.headline)
        elif rendered.figure is not None:
            st.plotly_chart(rendered.figure, key=name, config=CHART_CONFIG, alt=rendered.headline)
        if with_table and len(rendered.table):
            _table(rendered.table)
        if rendered.legend:
            _legend(rendered.legend)
        with st.container(horizontal=True, vertical_alignment="top", wrap=False):
            st.caption(plain(rendered.caption))
            offer(view)


def show_or_stop(view: View, **options: Any) -> None:
    """What keeps a tab's first view from being drawn keeps the others too, and is said once."""
    render(view)
    show(view, **options)


def offer(view: View) -> None:
    """Its table, a link to it, and a place in a story."""
    name, here = _key_of(view), session.current()
    download("Table", lambda: here.render(view).table, name, kind="tertiary")
    share_menu(view, f"share-{name}")


def show_figure(figure: go.Figure | None, table: pd.DataFrame, legend: dict[str, str], alt: str) -> None:
    """Or the table, if there is no figure."""
    if figure is not None:
        st.plotly_chart(figure, config=CHART_CONFIG, alt=alt)
    elif len(table):
        _table(table)
    if legend:
        _legend(legend)


def download(
    label: str, table: Callable[[], pd.DataFrame], name: str, kind: Literal["secondary", "tertiary"] = "secondary"
) -> None:
    """The table is made only when it is asked for."""
    prefix = "simulated-" * session.current().dataset.manifest.simulated
    st.download_button(
        label,
        lambda: table_bytes(table(), ".csv"),
        f"{prefix}{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        icon=":material/download:",
        type=kind,
    )


def show_facts(facts: list[Fact]) -> None:
    for column, fact in zip(st.columns(len(facts)), facts, strict=True):
        note = plain(fact.note) if fact.note else None
        if fact.change:
            column.metric(
                fact.label,
                plain(fact.value),
                fact.change,
                delta_color="off",
                delta_description=note,
                border=True,
                height="stretch",
            )
        else:
            column.metric(fact.label, plain(fact.value), delta_description=note, border=True, height="stretch")


def _key_of(view: View) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", type(view).__name__).lower()


def _table(table: pd.DataFrame) -> None:
    numbers = {
        name: st.column_config.NumberColumn(format="%,d" if (column.dropna() % 1 == 0).all() else None)
        for name, column in table.select_dtypes("number").items()
    }
    st.dataframe(table, hide_index=True, height="content" if len(table) <= 9 else 340, column_config=numbers)


def _legend(colors: dict[str, str]) -> None:
    swatch = '<span style="white-space:nowrap;margin-right:1em"><span style="color:{}">━━</span> {}</span>'
    st.html(" ".join(swatch.format(escape(color), escape(name)) for name, color in colors.items()))


def _picked(key: str, pick_station: Callable[[str], None]) -> None:
    network = session.current().dataset.network
    if network and (clicked := st.session_state[key].selection.objects.get(maps.STATION_LAYER)):
        pick_station(network.stations[clicked[0]["station"]])
