"""Asking before something is lost."""

from collections.abc import Callable

import streamlit as st

from dashboard.ui.text import plain


def ask_first(label: str, consequence: str, act: Callable[[], None], *, disabled: bool = False) -> None:
    """`consequence` is a clause, such as "This deletes metro"."""
    with st.popover(label, icon=":material/delete:", disabled=disabled):
        st.write(plain(f"{consequence}, and cannot be undone."))
        st.button(f"{label} for good", type="primary", on_click=act)
