"""Getting data in and out."""

import pandas as pd

from engine.data.manifest import Manifest, Target
from engine.data.output import with_plain_text
from engine.runs.importing import import_data as import_data
from engine.runs.verbs.common import Data, check_target, open_data
from engine.runs.workspace import Workspace


def datasets() -> list[str]:
    """The names of the stored datasets."""
    return Workspace().names()


def describe(data: Data) -> Manifest:
    """What a dataset holds, and how its files were read."""
    return open_data(data).manifest


def export(data: Data, target: Target = "entries") -> pd.DataFrame:
    """Columns `time`, the series' own, `value` and `state`."""
    check_target(target)
    return with_plain_text(open_data(data).export(target))
