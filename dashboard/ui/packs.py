"""Taking a dataset to another machine, with all that was saved with it."""

import re
from functools import partial
from io import BytesIO

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.ui import session
from dashboard.ui.text import explained, plain
from engine.data import words
from engine.data.errors import FaregateError
from engine.runs.packs import ENDING, pack_members, read_pack, write_pack
from engine.runs.workspace import Workspace


def pack_panel() -> None:
    workspace, name = session.current().workspace, session.current().version.name
    panel = st.popover("Export as one file", icon=":material/package_2:", key="packing", on_change="rerun")
    if panel.open:
        with panel, explained():
            size = sum(path.stat().st_size for path in pack_members(workspace, name).values())
            st.write(plain(f"It holds {name} with all its versions, scenarios, judgements and stories."))
            st.caption("To open it on another machine, load it on the Data page there.")
            st.download_button(
                f"Download it ({words.size(size)})",
                partial(_packed, workspace, name),
                re.sub(r"[^\w ()-]", "_", name) + ENDING,
                "application/zip",
                on_click="ignore",
                type="primary",
                icon=":material/download:",
            )


def offer_to_unpack(workspace: Workspace, file: UploadedFile) -> None:
    st.subheader(plain(f"{file.name} is a whole dataset, with what was saved with it"), anchor=False)
    st.caption("It is stored as a new dataset. Nothing of yours is replaced.")
    st.button("Store", type="primary", icon=":material/save:", on_click=_unpack, args=[workspace, file])


def _unpack(workspace: Workspace, file: UploadedFile) -> None:
    try:
        version = read_pack(workspace, file, file.name)
    except FaregateError as error:
        st.toast(plain(f"{error} Nothing was stored."), icon=":material/error:", duration="infinite")
    else:
        st.session_state["uploads"] += 1  # Which empties the uploader.
        session.switch_to(version.name)
        st.toast(plain(f"Stored {version.name}."), icon=":material/check:")


def _packed(workspace: Workspace, name: str) -> BytesIO:
    write_pack(workspace, name, file := BytesIO())
    return file
