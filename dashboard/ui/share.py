"""The menu under every view: a link to it, and a place in a story."""

from urllib.parse import urlencode

import streamlit as st

from dashboard.ui import session
from dashboard.ui.text import plain, toasted
from dashboard.views.view import View


def share_menu(view: View, key: str) -> None:
    actions = {"Pin to the story": lambda: _pin(view), "Link to this": _link}
    if chosen := st.menu_button("Share", list(actions), key=key, icon=":material/share:", type="tertiary"):
        actions[chosen]()


@toasted()
def _pin(view: View) -> None:
    # A story can hold any view, and the first page should not wait for them all to load.
    from dashboard.story.shelf import Shelf
    from dashboard.story.story import DEFAULT, Pin

    here = session.current()
    shelf, title = Shelf.of(here), st.session_state.get("pin-to")
    title = title if title in shelf.stories() else DEFAULT
    story = shelf.edit(title, lambda story: story.adding(Pin.of(view, here)))
    st.toast(plain(f"Pinned as step {len(story.steps)} of “{title}”, on the Present page."), icon=":material/keep:")


@st.dialog("Link to this")
def _link() -> None:
    query = {key: st.query_params.get_all(key) for key in st.query_params}
    here = session.current()
    query |= {"dataset": [here.version.name]} | here.period_in_a_link
    st.write("It reopens this page with every choice as it is now.")
    st.code(f"{st.context.url}?{urlencode(query, doseq=True)}", None, wrap_lines=True)
