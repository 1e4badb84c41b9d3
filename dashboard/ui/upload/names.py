"""Station names that may be the same station, for the user to match."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from dashboard.ui import session
from dashboard.ui.state import actions
from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import BadRequest
from engine.ingest.assembly.names import unplaced
from engine.ingest.options import ImportOptions
from engine.runs.importing import prepare_import


@dataclass
class DoubtfulNames:
    """A name stays listed once it is matched, so that the match can be taken back."""

    proposals: dict[str, str | None] = field(default_factory=dict)
    """Each name with its proposed match, if there is one."""
    candidates: set[str] = field(default_factory=set)

    def take_from(self, dataset: Dataset) -> bool:
        """Whether it had any that are new."""
        proposed, strays = dataset.manifest.lookalikes, unplaced(dataset)[0]
        found = dict.fromkeys(name for name in strays if name not in proposed) | proposed
        if new := {name: other for name, other in found.items() if name not in self.proposals}:
            self.proposals = dict(sorted((self.proposals | new).items(), key=lambda match: match[1] is not None))
            self.candidates |= {*(dataset.network.stations if dataset.network else ()), *proposed.values()}
        return bool(new)

    def ask(self, key: str = "answer") -> dict[str, str]:
        """The matches that the user has confirmed."""
        if not (names := self.proposals):
            return {}
        st.write(
            f"**{words.plural(len(names), 'station name')} to check.** Tick each proposed match that is right, or "
            "choose another. Those with no proposal come first, and then the least sure. The rest stay apart."
        )
        everything = any(names.values()) and st.checkbox("Accept every proposed match", key=f"{key}-all-names")
        rows: list[dict[str, Any]] = [
            {"name": name, "other": other, "same": everything and bool(other)} for name, other in names.items()
        ]
        edited = st.data_editor(
            rows,
            column_config={
                "name": st.column_config.TextColumn("In the files", disabled=True),
                "other": st.column_config.SelectboxColumn("Is the same station as", options=sorted(self.candidates)),
                "same": st.column_config.CheckboxColumn("Accept the proposal"),
            },
            placeholder="Choose",
            key=f"{key}-names",
            height=min(35 * len(names) + 38, 320),
        )
        return {
            row["name"]: row["other"]
            for row in edited
            if row["other"] and (row["same"] or row["other"] != names[row["name"]])
        }


def names_panel() -> Callable[[], None] | None:
    """For a stored dataset's latest version, if it has names left to match."""
    here, names = session.current(), DoubtfulNames()
    name = here.version.name
    if not here.is_changeable or not names.take_from(here.dataset):
        return None

    def panel() -> None:
        matches = names.ask(key=f"stored-{here.dataset.fingerprint}")
        store = partial(_store_matches, name, matches)
        actions.button("Store the matches", store, here.version, type="primary")

    return panel


def _store_matches(name: str, matches: dict[str, str]) -> str:
    if not matches:
        raise BadRequest("No match is ticked or chosen yet, so nothing was stored.")
    workspace = session.current().workspace
    dataset = prepare_import(workspace, name, [], ImportOptions(same_stations=matches), add=True)
    version = workspace.store(name, dataset)
    session.switch_to(name)
    return f"Stored {version}, with {words.plural(len(matches), 'name')} matched."
