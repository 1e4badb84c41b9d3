"""The page that stands before all others when users must sign in."""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from urllib.parse import urlsplit

import streamlit as st

from dashboard.access.sign_in import SignIn

IDENTITY_COOKIES = "_streamlit_user"
"""How the names start of the signed cookies in which Streamlit keeps a sign-in."""


class Gate:
    """It remembers the browsers that it let in, because their downloads and uploads pass through no page."""

    def __init__(self, sign_in: SignIn) -> None:
        self._sign_in = sign_in
        self._admitted: set[bytes] = set()

    def guard(self, pages: Callable[[], None]) -> None:
        """Fragments and callbacks need no check of their own: a session has none until `pages` has run in it."""
        if not self._sign_in.admits(st.user):
            _in_place_of_any_page(_turn_away)
            return
        self._admitted.add(_identity(st.context.cookies))
        pages()
        st.sidebar.button("Sign out", icon=":material/logout:", type="tertiary", on_click=self._sign_out)

    def has_admitted(self, cookies: Mapping[str, str]) -> bool:
        return _identity(cookies) in self._admitted

    def _sign_out(self) -> None:
        self._admitted.discard(_identity(st.context.cookies))
        st.logout()


def _identity(cookies: Mapping[str, str]) -> bytes:
    signed = sorted((name, value) for name, value in cookies.items() if name.startswith(IDENTITY_COOKIES))
    return sha256(repr(signed).encode()).digest()


def _in_place_of_any_page(draw: Callable[[], None]) -> None:
    """Streamlit would cover it with "Page not found" for a visitor who followed a link."""
    linked = re.findall(r"^/([a-z-]+)/?$", urlsplit(st.context.url or "").path)
    pages = [st.Page(draw, title="Faregate", url_path=path) for path in ["_", *linked]]
    st.navigation(pages, position="hidden").run()


def _turn_away() -> None:
    st.title("Faregate", anchor=False)
    if st.user.is_logged_in:
        st.text(f"You are signed in as {st.user.get('email') or 'a user with no e-mail address'}.")
        st.error(
            "That address is not on this Faregate's list, or your provider has not verified it. "
            "Ask whoever runs Faregate to add you, or sign in as someone else."
        )
        st.button("Sign out", on_click=st.logout)
    else:
        st.write("Sign in with your organisation's account to see its ridership.")
        st.button("Sign in", type="primary", on_click=st.login)
