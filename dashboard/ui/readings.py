"""How each file was read, and where every row went."""

import streamlit as st

from dashboard.ui.show import plain
from dashboard.views.data import ledger_table
from engine.data.manifest import Manifest

MOST_OPEN = 4


def show_readings(manifest: Manifest, *, key: str) -> None:
    for note in manifest.notes:
        st.caption(plain(note))
    for at, reading in enumerate(manifest.readings):
        label = plain(
            f"{reading.file}: {reading.holds}. Of {reading.rows_read:,} rows, {reading.rows_used:,} were used."
        )
        needs_a_look = bool(reading.ledger or reading.notes) and len(manifest.readings) <= MOST_OPEN
        with st.expander(label, needs_a_look, key=f"reading-{key}-{at}", icon=":material/draft:"):
            if reading.columns:
                st.write(
                    plain(
                        "Columns: "
                        + ", ".join(
                            f"{role.replace('_', ' ')} from “{column}”" for role, column in reading.columns.items()
                        )
                    )
                )
            for note in reading.notes:
                st.write(plain(note))
            st.dataframe(
                ledger_table(reading),
                hide_index=True,
                column_config={"Rows": st.column_config.NumberColumn(format="localized")},
            )
