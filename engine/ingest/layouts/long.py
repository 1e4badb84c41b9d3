"""A row for each time and place, and one column for each kind of count: `time, station, entries, exits`."""

import pandas as pd

from engine.ingest.columns.column_map import COUNT_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.riders import assign_riders
from engine.ingest.layouts.layout import Layout, surveyed


def detect(profile: TableProfile) -> ColumnMap | None:
    columns = surveyed(profile, [])
    assign_riders(profile, columns)
    return (
        columns if all(len(columns.having(role)) <= 1 for role in COUNT_ROLES) and not columns.first("total") else None
    )


def read(profile: TableProfile, columns: ColumnMap) -> pd.DataFrame:
    return pd.DataFrame(index=columns.having(*COUNT_ROLES))


LAYOUT = Layout("long", detect, read)
