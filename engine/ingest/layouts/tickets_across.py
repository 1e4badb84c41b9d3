"""A column for each kind of ticket, with or without their total: `date, station, Total, Card, Token`."""

import pandas as pd

from engine.ingest.columns.actions import split_direction
from engine.ingest.columns.column_map import COUNT_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.riders import assign_riders
from engine.ingest.layouts.layout import Layout, surveyed


def detect(profile: TableProfile) -> ColumnMap | None:
    columns = surveyed(profile, [])
    assign_riders(profile, columns)
    return columns if any(len(columns.having(role)) > 1 for role in COUNT_ROLES) or columns.first("total") else None


def read(profile: TableProfile, columns: ColumnMap) -> pd.DataFrame:
    names = columns.having(*COUNT_ROLES)
    tickets = pd.DataFrame({"ticket": [split_direction(name)[0] for name in names]}, names)
    is_distinct = not tickets.assign(role=[columns.roles[name] for name in names]).duplicated().any()
    return tickets if is_distinct else tickets.assign(ticket=names)


LAYOUT = Layout("tickets-across", detect, read)
