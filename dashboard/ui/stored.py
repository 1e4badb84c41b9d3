"""A stored dataset's versions, and ways to share, rename or delete it."""

import streamlit as st

from dashboard.ui import session
from dashboard.ui.packs import pack_panel
from dashboard.ui.state.actions import Action, confirm
from dashboard.ui.text import explained, plain
from engine.data import words
from engine.runs.workspace import DEMO, MAX_NAME_LENGTH


def dataset_buttons() -> None:
    here = session.current()
    pack_panel()
    if (name := here.version.name) == DEMO:
        return
    versions = here.workspace.versions(name)
    counted = words.plural(len(versions), "version")
    with st.popover(counted, icon=":material/history:"), explained():
        for version in reversed(versions):
            manifest = here.workspace.manifest(version)
            files = words.listing(dict.fromkeys(reading.file for reading in reversed(manifest.readings)), 2)
            st.write(plain(f"Version {version.number}, stored {words.day(manifest.created, year=True)}, from {files}"))
    renaming = Action("Rename")
    with renaming.form("Rename", "edit"):
        new_name = st.text_input("New name", name, MAX_NAME_LENGTH)
        renaming.submit("Rename", lambda: f"Renamed {name} to {here.workspace.rename(name, new_name)}.")
    confirm("Delete", f"This deletes {name} with its {counted}", lambda: session.delete(name), is_final=True)
