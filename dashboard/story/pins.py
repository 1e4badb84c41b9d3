"""Brings a pinned view back, and moves it to another period."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from inspect import isabstract
from pkgutil import iter_modules
from typing import Any

from pydantic import ValidationError

from dashboard.story.occasion import Occasion
from dashboard.views.view import View
from engine.data.errors import BadRequest
from engine.data.stand_ins import is_stand_in
from engine.disruption.scenario import Scenario
from engine.explore.days import Days
from engine.runs.incidents import edits_of
from engine.runs.repairing import verdict_book
from engine.runs.simulating import nearest_typical, on_day

FROM_A_NEWER_RELEASE = "A newer Faregate made this step. Upgrade Faregate to show it."


@cache
def kinds() -> dict[str, type[View]]:
    """Every view, by the name that it is stored under."""
    _import_all("dashboard.views")
    return {kind.__name__: kind for kind in descendants(View) if not isabstract(kind)}


def _import_all(name: str) -> None:
    for module in iter_modules(getattr(import_module(name), "__path__", []), f"{name}."):
        _import_all(module.name)


def descendants(kind: type) -> Iterator[Any]:
    children: list[type] = kind.__subclasses__()
    for child in children:
        yield child
        yield from descendants(child)


def title_of(name: str) -> str:
    """OD heatmap, from ODHeatmap"""
    first, *others = re.findall(r"[A-Z]+(?![a-z])|[A-Z][a-z]+", name) or [name]
    return " ".join([first, *(word if word.isupper() else word.lower() for word in others)])


def restored(name: str, fields: dict[str, Any]) -> View:
    try:
        return kinds()[name].model_validate(fields)
    except (KeyError, ValidationError):
        raise BadRequest(FROM_A_NEWER_RELEASE) from None


def moved(view: View, period: Days, here: Occasion) -> View:
    """As if it had been pinned from `here`, and not from `period`."""
    changes = {name: _moved(value, period, here) for name, value in view} if period != here.days else {}
    workspace, version = here.workspace, here.version
    if "verdicts" in type(view).model_fields:
        changes["verdicts"] = tuple(verdict_book(workspace, version).all().values())
    if "edits" in type(view).model_fields:
        changes["edits"] = edits_of(workspace, version.name)
    return view.model_copy(update=changes)


def _moved(value: Any, before: Days, here: Occasion) -> Any:
    after = here.days
    if isinstance(value, Scenario):
        if here.dataset.is_undated:
            return on_day(value, here.dataset, nearest_typical(here.dataset, after.first))
        return value.but(date=None, period=None, day_type=None)
    if not isinstance(value, Days):
        return value
    is_typical = is_stand_in(before.first) or is_stand_in(after.first)
    if (value.first, value.last) == (before.first, before.last):
        return after if is_typical else after.model_copy(update={"kind": value.kind})
    if is_typical:
        return value
    shift = after.last - before.last  # A period to compare with keeps its distance.
    return Days(first=value.first + shift, last=value.last + shift, kind=value.kind)
