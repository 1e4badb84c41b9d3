"""Correcting what a file holds, and what each of its columns is."""

from typing import Any

import streamlit as st

from dashboard.ui.text import plain
from engine.ingest.columns.kinds import ROLES
from engine.ingest.preview import Preview

Corrections = dict[str, tuple[str, dict[str, str]]]
"""By a table's signature: what it holds, and the column for each role."""
IGNORED = "(not used)"
MOST_COLUMNS = 16
"""A wide table's further columns are counts."""


def offer_correction(preview: Preview, corrections: Corrections, *, is_open: bool) -> None:
    with st.expander(plain(f"Correct how {preview.name} is read"), is_open, icon=":material/table_edit:"):
        st.dataframe(preview.rows)
        kind = st.selectbox(
            "It holds", list(ROLES), list(ROLES).index(preview.kind), key=f"kind-{preview.signature}", width=170
        )
        proposed = {column: role for role, column in preview.roles.items() if role in ROLES[kind]}
        options, roles = [IGNORED, *ROLES[kind]], {}
        with st.container(horizontal=True):
            for column in preview.rows.columns[:MOST_COLUMNS]:
                key = f"role-{preview.signature}-{kind}-{column}"
                role = st.selectbox(
                    plain(column),
                    options,
                    options.index(proposed.get(column, IGNORED)),
                    lambda name: name.replace("_", " "),
                    key,
                    width=170,
                )
                roles[role] = column
        roles.pop(IGNORED, None)
        st.button(
            "Read it this way",
            key=f"use-{preview.signature}",
            on_click=corrections.__setitem__,
            args=(preview.signature, (kind, roles)),
        )


def as_options(corrections: Corrections) -> dict[str, Any]:
    return {
        "corrections": {
            signature: {"kind": kind, "roles": {column: role for role, column in roles.items()}}
            for signature, (kind, roles) in corrections.items()
        }
    }
