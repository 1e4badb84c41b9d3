import streamlit as st

from dashboard.ui import controls, session
from dashboard.ui.packs import pack_panel
from dashboard.ui.readings import show_readings
from dashboard.ui.show import plain, show
from dashboard.ui.upload import upload_panel
from dashboard.views.data import Contents, Coverage, DataFindings
from engine.data import words
from engine.data.errors import FaregateError
from engine.runs.workspace import DEMO, MAX_NAME_LENGTH

here = session.current()
workspace, name = here.workspace, here.version.name


def rename() -> None:
    try:
        session.switch_to(workspace.rename(name, st.session_state[f"new-name-{name}"]))
    except FaregateError as error:
        st.toast(plain(str(error)), icon=":material/error:")


def delete() -> None:
    workspace.delete(name)
    session.switch_to(DEMO)


with st.container(border=True):
    upload_panel(workspace)
if "import" in st.session_state:
    st.stop()

show(Contents(), lead=True)
show_readings(here.dataset.manifest, key="stored")
with st.container(horizontal=True):
    pack_panel()
    if name != DEMO:
        versions = workspace.versions(name)
        with st.popover(words.plural(len(versions), "version"), icon=":material/history:"):
            for version in reversed(versions):
                manifest = workspace.manifest(version)
                files = words.listing(dict.fromkeys(reading.file for reading in reversed(manifest.readings)), 2)
                st.write(
                    plain(f"Version {version.number}, stored {words.day(manifest.created, year=True)}, from {files}")
                )
        with st.popover("Rename", icon=":material/edit:"), st.form("rename", border=False):
            st.text_input("New name", name, MAX_NAME_LENGTH, key=f"new-name-{name}")
            st.form_submit_button("Rename", on_click=rename)
        with st.popover("Delete", icon=":material/delete:"):
            st.write(
                plain(f"This deletes {name} with its {words.plural(len(versions), 'version')}, and cannot be undone.")
            )
            st.button("Delete it for good", type="primary", on_click=delete)

show(DataFindings(), with_table=True)
show(Coverage(target=controls.target(here.dataset.station_targets)))
