"""A heatmap, which PowerPoint has no chart for, as a picture of its cells with labels that can be edited."""

import io
from typing import Any

import numpy as np
from PIL import Image

from dashboard.brief.powerpoint.canvas import Box, Json, Shapes, channels, frame_in, labels_of, title_of, write
from dashboard.views.charts import shorten
from engine.data import words

LABEL_SIZE, ROW_LABELS, COLUMN_LABELS = 9, 24, 6
PIXELS = 1400, 800


def draw_heatmap(shapes: Shapes, figure: Json, box: Box) -> Any:
    trace, layout, group = figure["data"][0], figure["layout"], shapes.add_group_shape()
    values = np.array(trace["z"], float)
    low, high = trace.get("zmin", np.nanmin(values)), trace.get("zmax", np.nanmax(values, initial=1))
    rows, columns = labels_of(layout["yaxis"], trace["y"]), labels_of(layout["xaxis"], trace["x"])
    if layout["yaxis"].get("autorange") != "reversed":
        values, rows = values[::-1], rows[::-1]
    cells = box.inset(left=140, right=80, bottom=38)
    group.shapes.add_picture(_picture((values - low) / (high - low or 1), trace["colorscale"]), *cells.edges)

    def label(text: str, left: float, top: float, width: float, align: str) -> None:
        write(frame_in(group.shapes, Box(left, top, width, 12)), text, LABEL_SIZE, align=align)

    for at in range(0, len(rows), -(-len(rows) // ROW_LABELS)):
        label(shorten(rows[at]), box.left, cells.top + (at + 0.5) * cells.height / len(rows) - 6, 135, "right")
    every, bottom = -(-len(columns) // COLUMN_LABELS), cells.top + cells.height
    for at in range(every // 2, len(columns), every):
        label(shorten(columns[at]), cells.left + (at + 0.5) * cells.width / len(columns) - 45, bottom + 3, 90, "center")
    if names := [title_of(layout[axis]) for axis in ("yaxis", "xaxis") if title_of(layout[axis])]:
        label(" by ".join(names).capitalize(), cells.left, bottom + 27, cells.width, "center")

    key = Box(cells.left + cells.width + 10, cells.top, 10, min(cells.height, 160))
    group.shapes.add_picture(_picture(np.linspace(1, 0, 100)[:, None], trace["colorscale"]), *key.edges)
    for value, top in ((high, key.top), (low, key.top + key.height - 12)):
        label(words.count(float(value)), key.left + 14, top, 56, "left")
    label(title_of(trace["colorbar"]), key.left, key.top + key.height + 4, 70, "left")
    return group


def _picture(shares: np.ndarray, scale: list[tuple[float, str]]) -> io.BytesIO:
    stops, colors = [stop for stop, _ in scale], np.array([channels(color) for _, color in scale])
    pixels = np.stack([np.interp(shares, stops, channel) for channel in colors.T], axis=-1)
    image = Image.fromarray(np.nan_to_num(pixels, nan=255).astype(np.uint8))
    image.resize(PIXELS, Image.Resampling.NEAREST).save(file := io.BytesIO(), "PNG")
    return file
