"""One visit to a page, by Streamlit's AppTest: all of the server's work, and none of the browser's."""

from pathlib import Path
from unittest.mock import patch

import streamlit as st
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[1]


def visit(page, *, shows, upload=None, download=None, **query):
    """It fails unless the page `shows` those words, so that a refusal or a stand-in is never timed as an answer."""
    app = AppTest.from_file(ROOT / "tests" / "dashboard" / "entry.py", default_timeout=900)
    app.query_params.update({"dataset": "city"} | query)
    with patch.object(st, "download_button", wraps=st.download_button) as offered:
        app.switch_page(str(ROOT / "dashboard" / "pages" / f"{page}.py")).run()
    if upload:
        app.file_uploader[0].upload(upload, Path(upload).read_bytes()).run()
        next(button for button in app.button if button.label == "Store").click().run()
    if download:
        next(call.args[1] for call in offered.call_args_list if call.args[0].startswith(download))()
    assert not app.exception, app.exception[0]
    said = [each.value for kind in ("header", "subheader", "caption", "toast", "info") for each in app.get(kind)]
    assert shows in " ".join(said).replace("\\", "").replace("\u2060", ""), said
