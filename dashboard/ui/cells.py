"""Tells the page of a click on a heatmap, which Streamlit's own chart selections leave out."""

from collections.abc import Callable

import streamlit as st

# A chart is replaced whenever its figure changes, so the listener goes on whichever one the pointer comes to.
LISTENER = """
export default function ({ data, setTriggerValue }) {
  const heard = (window.faregateHeatmaps ??= new WeakMap());
  const listen = ({ target }) => {
    const chart = target.closest?.(`.st-key-${data.chart} .js-plotly-plot`);
    if (!chart?.on) return;
    if (heard.has(chart)) chart.removeListener("plotly_click", heard.get(chart));
    heard.set(chart, ({ points }) => setTriggerValue("cell", points[0].pointIndex));
    chart.on("plotly_click", heard.get(chart));
  };
  window.faregateHeatmapWatch?.abort();
  const watch = (window.faregateHeatmapWatch = new AbortController());
  document.addEventListener("pointerover", listen, { signal: watch.signal });
  return () => watch.abort();
}
"""


def on_cell_click(chart: str, picked: Callable[[int, int], None]) -> None:
    """`picked` is given the row and the column. `chart` is its key, and a page can listen to one at a time."""
    key = f"cell-of-{chart}"
    listener = st.components.v2.component("heatmap_clicks", js=LISTENER)
    listener(data={"chart": chart}, key=key, height=0, on_cell_change=lambda: picked(*st.session_state[key]["cell"]))
