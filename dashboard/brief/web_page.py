"""The brief: one HTML file that needs no network. It is read, printed or presented."""

from importlib.resources import files

import plotly.io
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from dashboard.brief.tables import excerpt
from dashboard.story.deck import Deck, Scene

TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


def as_html(deck: Deck, *, presenting: bool = False) -> bytes:
    """With `presenting`, it opens as slides, for the dashboard to show."""
    here = files(__package__)
    scripts = [get_plotlyjs(), (here / "brief.js").read_text("utf-8")]
    return (
        TEMPLATES.get_template("brief.html")
        .render(
            deck=deck,
            presenting=presenting,
            style=Markup((here / "brief.css").read_text("utf-8")),
            scripts=map(Markup, scripts),
            figure_of=_figure_of,
            excerpt=excerpt,
        )
        .encode()
    )


def _figure_of(scene: Scene) -> Markup:
    """Plotly writes `<` as an escape, so no name can end the script that holds it."""
    return Markup(plotly.io.to_json(scene.figure, validate=False))
