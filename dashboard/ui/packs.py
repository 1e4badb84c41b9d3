"""Taking a dataset to another machine, with all that was saved with it."""

import re
from functools import partial
from io import BytesIO

import streamlit as st

from dashboard.ui import session
from dashboard.ui.show import explained, plain
from engine.data import words
from engine.data.errors import FaregateError
from engine.runs.packs import ENDING, pack_members, read_pack, write_pack
from engine.runs.workspace import Workspace


def pack_panel() -> None:
    here = session.current()
    name, key = here.version.name, f"pack-{st.session_state.get('unpacked', 0)}"
    panel = st.popover("Pack or unpack", icon=":material/package_2:", key="packing", on_change="rerun")
    if not panel.open:
        return
    with panel:
        with explained():
            size = sum(path.stat().st_size for path in pack_members(here.workspace, name).values())
            st.write(plain(f"One file holds {name} with all its versions, scenarios, judgements and stories."))
            st.download_button(
                f"Download it ({words.size(size)})",
                partial(_packed, here.workspace, name),
                re.sub(r"[^\w ()-]", "_", name) + ENDING,
                "application/zip",
                on_click="ignore",
                type="primary",
                icon=":material/download:",
            )
        st.file_uploader(
            "Open such a file from someone else",
            ENDING,
            key=key,
            on_change=_unpack,
            args=[here.workspace, key],
            help="It becomes a new dataset. Nothing of yours is replaced.",
            width=440,
        )


def _packed(workspace: Workspace, name: str) -> BytesIO:
    write_pack(workspace, name, file := BytesIO())
    return file


def _unpack(workspace: Workspace, key: str) -> None:
    if file := st.session_state[key]:
        st.session_state["unpacked"] = st.session_state.get("unpacked", 0) + 1  # A new, empty uploader.
        try:
            version = read_pack(workspace, file, file.name)
        except FaregateError as error:
            st.toast(plain(f"Nothing was stored. {error}"), icon=":material/error:", duration="infinite")
        else:
            session.switch_to(version.name)
            st.toast(plain(f"Stored {version.name}."), icon=":material/check:")
