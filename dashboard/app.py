"""The frame around every page: the logo, the menu, and the dataset and period that pages share."""

from pathlib import Path

import streamlit as st

from dashboard.ui import session
from dashboard.ui.show import explained
from engine.data.bundled import bundled

PAGES = {
    "Overview": ("dashboard", "How busy is the network, where and when?"),
    "Data": ("upload_file", "Load your own files, and see how they were read."),
    "Flows": ("conversion_path", "Who goes where?"),
    "Repair": ("healing", "What is missing, and how well can it be filled?"),
    "Forecast": ("trending_up", "How many will come, and how sure is that?"),
    "Runs": ("pending_actions", "What is training, and what is cached?"),
}


def main() -> None:
    pages = [
        st.Page(
            Path(__file__).parent / "pages" / f"{title.lower()}.py",
            title=title,
            icon=f":material/{icon}:",
            help=question,
        )
        for title, (icon, question) in PAGES.items()
    ]
    page = st.navigation(pages)
    st.set_page_config(
        f"{page.title} · Faregate", str(bundled("icon.svg")), layout="wide", initial_sidebar_state=250
    )
    st.logo(str(bundled("logo.svg")), size="large", icon_image=str(bundled("icon.svg")))
    with explained():
        with st.sidebar:
            dataset = session.choose().dataset
        if dataset.manifest.simulated:
            st.badge(
                "Simulated data: none of these riders is real", icon=":material/science:", color="orange"
            )
        page.run()
