"""Which file each ending stands for."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from engine.data.errors import BadFile

if TYPE_CHECKING:
    from dashboard.story.deck import Deck

# Each is imported when it is first written, since the Present page should not wait for them.
WRITERS = {".html": "web_page:as_html", ".pptx": "powerpoint.slides:as_powerpoint", ".xlsx": "workbook:as_workbook"}


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise BadFile(str(path), "its ending does not say which format to write. Use .html, .pptx or .xlsx.")


def as_bytes(deck: "Deck", ending: str) -> bytes:
    return resolve_name(f"{__package__}.{WRITERS[ending.lower()]}")(deck)
