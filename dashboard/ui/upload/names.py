"""Station names that may be the same station, for the user to match."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from engine.data import words
from engine.data.dataset import Dataset
from engine.ingest.assembly.names import unplaced


@dataclass
class DoubtfulNames:
    """A name stays listed once it is matched, so that the match can be taken back."""

    proposals: dict[str, str | None] = field(default_factory=dict)
    """Each name with its proposed match, if there is one."""
    candidates: set[str] = field(default_factory=set)

    def take_from(self, dataset: Dataset) -> bool:
        """Whether it had any that are new."""
        proposed, (strays, uncounted) = dataset.manifest.lookalikes, unplaced(dataset)
        found = dict.fromkeys(name for name in strays if name not in proposed and uncounted) | proposed
        if new := {name: other for name, other in found.items() if name not in self.proposals}:
            self.proposals |= new
            self.candidates |= {*uncounted, *proposed.values()}
        return bool(new)

    def ask(self) -> dict[str, str]:
        """The matches that the user has confirmed."""
        if not (names := self.proposals):
            return {}
        st.write(
            f"**{words.plural(len(names), 'station name')} to check.** Tick each proposed match that is right, or "
            "choose another. The least sure come first, and the rest stay apart."
        )
        everything = any(names.values()) and st.checkbox("Accept every proposed match", key="answer-all-names")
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
            key="answer-names",
            height=min(35 * len(names) + 38, 320),
        )
        return {
            row["name"]: row["other"]
            for row in edited
            if row["other"] and (row["same"] or row["other"] != names[row["name"]])
        }
