"""What was loaded, and what is wrong with it."""

from collections import Counter

import numpy as np
import pandas as pd

from dashboard.views import charts
from dashboard.views.view import Fact, Rendered, Subject, View, basis
from engine.data import words
from engine.data.dataset import Dataset
from engine.data.manifest import Reading, Target
from engine.explore import checks

OTHER_PARTS = {"travel_times": "travel times", "tickets": "fares by ticket", "attributes": "station attributes"}


class Contents(View):
    def render(self, subject: Subject) -> Rendered:
        return contents(subject.dataset)


def contents(dataset: Dataset) -> Rendered:
    """Also for a dataset that is not stored yet."""
    days, stations = dataset.whole_days, dataset.panel(dataset.station_targets[0]).names
    facts = [_total(dataset, target) for target in dataset.targets]
    others = [
        OTHER_PARTS.get(part, part) for part in dataset.manifest.parts if part not in (*dataset.targets, "od_tickets")
    ]
    headline = (
        f"{words.plural(len(stations), 'station')} over {words.plural(len(days), 'day')}, "
        f"{words.span(days[0], days[-1])}"
    )
    caption = (
        f"{basis(dataset)} A service day starts at {words.clock(dataset.manifest.day_start)}."
        + f" Also here: {words.listing(others, 9)}." * bool(others)
    )
    table = pd.DataFrame({"count": dataset.targets, "total": [dataset.total(target) for target in dataset.targets]})
    return Rendered(headline, table, None, caption, facts)


def _total(dataset: Dataset, target: Target) -> Fact:
    how = "inferred" if target == "od" and dataset.manifest.od_inferred else "counted"
    note = f"{how} {words.per(dataset.timeline(target).interval)}" if dataset.has(target) else "summed from OD"
    return Fact(f"{words.riders(target).capitalize()} in all", words.count(dataset.total(target)), note=note)


def ledger_table(reading: Reading) -> pd.DataFrame:
    """Its rows add up to the rows read."""
    used = [("Used: " + line.reason, line.rows, line.examples) for line in reading.uses] or [
        ("Used", reading.rows_used, ())
    ]
    rows = [*used, *(("Left out: " + line.reason, line.rows, line.examples) for line in reading.ledger)]
    return pd.DataFrame(
        [(fate, count, ", ".join(map(str, lines))) for fate, count, lines in rows],
        columns=["What became of them", "Rows", "For example, line"],
    )


class DataFindings(View):
    def render(self, subject: Subject) -> Rendered:
        found = checks.findings(subject.dataset)
        kinds = words.listing(
            (f"{kind.lower()} ({count})" for kind, count in Counter(finding.kind for finding in found).most_common()), 7
        )
        table = pd.DataFrame({"Finding": [f"{finding.kind}: {finding.text}" for finding in found]})
        headline = f"Worth a look: {kinds}" if found else "Nothing looks wrong with the counts"
        caption = (
            f"{basis(subject.dataset)} Those that concern the most riders come first, up to 100 of a kind. No count "
            "has been changed."
        )
        return Rendered(headline, table, None, caption)


class Coverage(View):
    target: Target

    def render(self, subject: Subject) -> Rendered:
        shares = 100 * checks.coverage(subject.dataset, self.target)
        dates, values = list(shares.columns.strftime("%Y-%m-%d")), shares.to_numpy()
        colors = [[0, "#b2182b"], [0.97, "#f4a582"], [1, charts.MEASURED]]
        cells = charts.heatmap(
            values,
            dates,
            charts.labels(shares.index),
            unit="% counted",
            hover="%{y}, %{x|%a %-d %b %Y}",
            colorscale=colors,
            zmax=100,
        )
        figure = charts.figure(
            [cells | ({"xgap": 1, "ygap": 1} if len(dates) < 120 and len(shares) < 110 else {})],
            height=charts.height_for(len(shares)),
            x={"type": "date", "side": "top", "tickformat": "%-d %b %Y", "showgrid": False},
            y=charts.station_axis(len(shares), autorange="reversed"),
            shapes=charts.line_stripes(subject.dataset.network, shares.index),
        )
        incomplete, in_service = int((values < 100).sum()), int(np.isfinite(values).sum())
        headline = f"{incomplete:,} of {words.plural(in_service, 'station-day')} lack some {words.riders(self.target)}"
        caption = f"{basis(subject.dataset)} A blank cell is a closed station or an absent day."
        table = shares.set_axis(dates, axis=1).round(1).rename_axis("station").reset_index()
        return Rendered(
            headline if incomplete else f"Every station-day has all its {words.riders(self.target)}",
            table,
            figure,
            caption,
        )
