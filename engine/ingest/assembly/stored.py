"""A stored dataset as if it had just been read, so that new files can be added to it."""

import numpy as np
import pandas as pd

from engine.data.dataset import TARGETS, Dataset
from engine.data.manifest import SHARES
from engine.ingest.assembly.findings import Findings
from engine.ingest.calendars.holiday_table import own_holidays
from engine.ingest.counts.records import Counts
from engine.ingest.formats.sources import frame_table
from engine.ingest.ledger import Ledger
from engine.ingest.networks.directory import as_directory


def findings_of(dataset: Dataset) -> Findings:
    """All that it holds, with its stations' codes and places as its directory."""
    ledger = Ledger(frame_table(pd.DataFrame(), "The earlier version"), {}, 0)
    findings = Findings(
        is_stored=True,
        od_inferred=dataset.manifest.od_inferred,
        is_simulated=dataset.manifest.simulated,
        earlier_readings=dataset.manifest.readings,
        earlier_choices=dataset.manifest.choices,
        earlier_lookalikes=dataset.manifest.lookalikes,
    )
    for name, part in dataset.manifest.parts.items():
        if name in TARGETS and part.interval:
            records = dataset.export(name)
            records = records.assign(state=records["state"].cat.codes.astype(np.uint8))
            records = records.astype({} if part.undated else {"time": "M8[s]"}).set_axis(np.zeros(len(records), int))
            counted_by = dataset.manifest.counted_by
            counts = Counts(name, records, part.interval, ledger, undated=part.undated, counted_by=counted_by)
            if dataset.has(SHARES[name]):
                counts.shares = dataset.table(SHARES[name]).astype({} if part.undated else {"time": "M8[s]"})
            findings.counts.append(counts)
        elif name == "holidays":
            if len(own := own_holidays(dataset)):  # The country's are listed afresh, since it may have changed.
                findings.tables[name] = own
        elif name not in SHARES.values():
            findings.tables[name] = dataset.table(name)
    findings.directory = as_directory(findings.tables.pop("stations", None), findings.tables.get("network"))
    return findings
