"""Starts the dashboard, with the bundled theme and settings, from any folder."""

import threading
import tomllib
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import streamlit as st
from threadpoolctl import threadpool_limits

from engine.data.bundled import bundled


def serve(port: int | None, *, open_browser: bool) -> None:
    settings = dict(_flattened(tomllib.loads(bundled("streamlit.toml").read_text("utf-8"))))
    if port:
        settings["server.port"] = port
    if not open_browser:
        settings["server.headless"] = True
    # The engine loads while the server starts and the browser fetches its scripts.
    threading.Thread(target=_warm_up, daemon=True).start()
    st.App(_page).run(config=settings)


def _page() -> None:
    import_module("dashboard.app").main()


def _warm_up() -> None:
    for module in ("dashboard.app", "engine.data.geometry"):
        import_module(module)
    # A page's sums are small. Shared among threads, they wait for a core that the worker has.
    threadpool_limits(1)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
