"""Controls that edit one table of a scenario."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import streamlit as st
from pydantic import ValidationError

from dashboard.ui.text import plain
from dashboard.ui.whatif.draft import Draft
from engine.disruption.scenario import Table
from engine.disruption.scenario_file import reason_in

T = TypeVar("T", bound=Table)

HALF, WHOLE = 120, 248
"""Pixels across a control in the panel."""
POPOVER_HEIGHT = 380


class Form(Generic[T]):
    """Each control starts from the record's value. A value that the record refuses is explained, and not taken."""

    def __init__(self, draft: Draft, name: str, record: T) -> None:
        self._draft, self._name, self.record = draft, name, record

    def key(self, field: str) -> str:
        return self._draft.key(f"{self._name}.{field}")

    def set(self, label: str, **values: Any) -> None:
        try:
            self.record = type(self.record).model_validate(dict(self.record) | values)
        except ValidationError as error:
            st.error(plain(f"{label}: {reason_in(error.errors()[0]['msg'])}."))

    def number(self, field: str, label: str, step: float, *, width: int = 150, **look: Any) -> None:
        value = getattr(self.record, field)
        look |= {"step": float(step), "format": "%g", "width": width, "key": self.key(field)}
        self._take(field, label, st.number_input(label, 0.0, value=None if value is None else float(value), **look))

    def percent(self, field: str, label: str, **look: Any) -> None:
        shown = 100.0 * getattr(self.record, field)
        typed = st.number_input(label, 0.0, value=shown, step=5.0, format="%g", key=self.key(field), width=150, **look)
        self._take(field, label, round(typed / 100, 9))

    def clock(self, field: str, label: str, **look: Any) -> None:
        value = getattr(self.record, field)
        self._take(field, label, st.time_input(label, value, key=self.key(field), format="24h", width=120, **look))

    def choice(self, field: str, label: str, names: Mapping[Any, str] | Sequence[str], width: int = 200) -> None:
        names = names if isinstance(names, Mapping) else dict(zip(names, names, strict=True))
        self._take(field, label, self.select(field, label, names, getattr(self.record, field), width))

    def select(self, name: str, label: str, names: Mapping[Any, str], value: Any, width: int = 200) -> Any:
        """A choice that is not itself a field. It starts from the first, if `value` is not among them."""
        options = list(names)
        at = options.index(value) if value in options else 0
        return st.selectbox(label, options, at, names.__getitem__, key=self.key(name), width=width)

    def _take(self, field: str, label: str, value: Any) -> None:
        if value != getattr(self.record, field):
            self.set(label, **{field: value})


def rows(
    draft: Draft, field: str, edit: Callable[[Form[T]], object], add: tuple[str, T] | None = None, skip: int = 0
) -> tuple[T, ...]:
    """A row of controls for each table of that kind after the first `skip`, and a button to `add` one."""
    records = list(getattr(draft.scenario, field))

    def remove(at: int) -> None:
        draft.change(**{field: tuple(record for other, record in enumerate(records) if other != at)})

    for at in range(skip, len(records)):
        with st.container(horizontal=True, vertical_alignment="bottom", border=True):
            edit(form := Form(draft, f"{field}{at}", records[at]))
            records[at] = form.record
            st.button("Remove", key=form.key("remove"), type="tertiary", on_click=remove, args=[at])
    if add:
        label, new = add
        more = {field: (*records, new)}
        st.button(label, icon=":material/add:", key=f"add-{field}", on_click=draft.change, kwargs=more)
    return tuple(records)


def folded(label: str, icon: str, key: str, draw: Callable[[], None]) -> None:
    """Controls that are drawn only while their popover is open."""
    with (panel := st.popover(label, icon=f":material/{icon}:", key=key, on_change="rerun", width=HALF)):
        if panel.open:
            draw()
        else:
            st.space(POPOVER_HEIGHT)  # It opens before they come, and picks the side that has room by this.
