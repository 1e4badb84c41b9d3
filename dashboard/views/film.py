"""Maps drawn in Plotly, with every frame on board, so that the browser plays them on its own."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.views import charts
from engine.data.arrays import Floats
from engine.data.dataset import Dataset

HEIGHT, WIDTH = 620, 900
MAP_HEIGHT = HEIGHT - 110
"""Pixels, without the slider."""
FRAME_MS = 250
LABEL_SIZE = 13
TAG_DISTANCES = [2, 16, 32, 52, 76, 104]


class Film(go.Figure):  # type: ignore[misc]
    """A figure with frames of arrays. Plotly's own frames are checked and copied, which takes half a control's time."""

    def __init__(self, still: go.Figure, frames: dict[str, list[dict[str, np.ndarray]]]) -> None:
        super().__init__(still.to_dict(), _validate=False)
        self._film = [
            {"name": name, "data": [{key: _packed(array) for key, array in trace.items()} for trace in traces]}
            for name, traces in frames.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"frames": self._film}


def in_pixels(dataset: Dataset, width: int = WIDTH - 220, height: int = MAP_HEIGHT) -> pd.Series:
    """Each station as `east + north * 1j`, at about the size that the map is drawn."""
    points = dataset.geometry.stations
    east, north = (points.x - points.x.min()) * np.cos(np.radians(points.y.mean())), points.y - points.y.min()
    return (east + north * 1j) / max(east.max() / width, north.max() / height, 1e-9)


def points(places: np.ndarray) -> dict[str, Any]:
    return {"x": places.real.astype(np.float32), "y": places.imag.astype(np.float32)}


def lines(dataset: Dataset, places: pd.Series) -> list[dict[str, Any]]:
    """A trace for each line, in its colour."""
    assert dataset.network
    return [
        points(places.reindex(stops).dropna().to_numpy())
        | {"type": "scatter", "mode": "lines", "line": {"color": dataset.network.colors[line], "width": 3}}
        | {"hoverinfo": "skip", "showlegend": False}
        for line, stops in dataset.network.lines.items()
    ]


def _packed(array: np.ndarray) -> dict[str, str]:
    shape = ", ".join(map(str, array.shape))
    return {"dtype": array.dtype.str[1:], "shape": shape, "bdata": b64encode(array.tobytes()).decode()}


def around(values: Floats, margin: float) -> list[float]:
    return [float(values.min() - margin), float(values.max() + margin)]


def name_tags(
    places: pd.Series, radii: pd.Series, wanted: Sequence[str], x: list[float], y: list[float]
) -> list[dict[str, Any]]:
    """Annotations for as many of the stations, in order, as fit within `x` and `y`. Each hides as little as it can."""
    turns, gaps = (each.ravel() for each in np.meshgrid(np.exp(2j * np.pi * np.arange(24) / 24), TAG_DISTANCES))
    stations, sizes = places.to_numpy(), radii.to_numpy()
    tags: list[dict[str, Any]] = []
    taken: list[tuple[complex, complex]] = []
    earlier_leaders = np.empty(0, complex)
    for name, label in zip(wanted, charts.labels(wanted), strict=True):
        half = complex(0.27 * LABEL_SIZE * charts.width_in_letters(charts.shorten(name)) + 5, LABEL_SIZE + 1)
        reach = np.minimum(half.real / (np.abs(turns.real) + 1e-9), half.imag / (np.abs(turns.imag) + 1e-9))
        spots = places[name] + turns * (reach + radii[name] + gaps)
        leaders = np.linspace(places[name], spots, 12, axis=1)
        is_free = _overlap(spots, complex(np.mean(x), np.mean(y)), complex(*np.diff([x, y])[:, 0]) / 2 - half)
        is_free &= ~_overlap(spots[:, None], earlier_leaders, half).any(axis=1)
        for spot, size in taken:
            is_free &= ~_overlap(spots, spot, half + size) & ~_overlap(leaders, spot, size).any(axis=1)
        hidden = _overlap(spots[:, None], stations, half + sizes * (0.7 + 0.7j)).sum(axis=1)
        crossed = (np.abs(leaders[:, 2:, None] - stations) < sizes / 2).any(axis=1).sum(axis=1)
        if is_free.any():
            best = np.where(is_free, TAG_DISTANCES[-1] * (hidden + crossed / 4) + gaps, np.inf).argmin()
            taken.append((spots[best], half))
            earlier_leaders = np.append(earlier_leaders, leaders[best])
            tags.append(_tag(label, places[name], spots[best] - places[name]))
    return tags


def _overlap(these: np.ndarray, those: np.ndarray | complex, reach: np.ndarray | complex) -> np.ndarray:
    return (np.abs((these - those).real) < reach.real) & (np.abs((these - those).imag) < reach.imag)


def _tag(label: str, place: complex, offset: complex) -> dict[str, Any]:
    where = {"x": float(place.real), "y": float(place.imag), "ax": round(offset.real), "ay": -round(offset.imag)}
    look = {"font": {"size": LABEL_SIZE, "color": charts.INK}, "bgcolor": "rgba(255, 255, 255, 0.9)", "borderpad": 1}
    return {"text": label, "arrowhead": 6, "arrowwidth": 1.3, "arrowcolor": charts.REFERENCE} | where | look


def player(times: list[str], first: int) -> dict[str, Any]:
    at_once = {"mode": "immediate", "frame": {"duration": 0, "redraw": False}, "transition": {"duration": 0}}
    in_turn = at_once | {"frame": {"duration": FRAME_MS * max(1, 48 // len(times)), "redraw": False}}
    look = {"y": 1, "yanchor": "bottom", "xanchor": "left", "bordercolor": charts.REFERENCE}
    buttons = [
        {"label": "▶ Play", "method": "animate", "args": [None, in_turn]},
        {"label": "Pause", "method": "animate", "args": [[None], at_once]},
    ]
    menu = {
        "type": "buttons",
        "direction": "left",
        "showactive": False,
        "buttons": buttons,
        "x": 0.005,
        "pad": {"b": 24},
    }
    slider = {
        "steps": [{"label": time, "method": "animate", "args": [[time], at_once]} for time in times],
        "active": first,
        "x": 0,
        "pad": {"l": 150, "r": 30, "b": 8},
        "currentvalue": {"font": {"size": 18}, "offset": 6},
        "transition": {"duration": 0},
        "bgcolor": charts.MEASURED,
        "activebgcolor": charts.MEASURED,
        "tickcolor": charts.REFERENCE,
        "minorticklen": 0,
    }
    button_look = {"bgcolor": "#f0f4f6", "font": {"color": charts.INK, "size": 14}}
    return {"updatemenus": [menu | look | button_look], "sliders": [slider | look]}
