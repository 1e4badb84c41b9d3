"""Taps in a town where most riders take the path that the network would not expect."""

import numpy as np
import pandas as pd

from tests.engine.od.networks import stops_of
from tests.helpers import MONDAY

NETWORK = stops_of(minutes={"Fast": 3, "Slow": 4}, Fast="ABE", Slow="ACDE")
RIDES = {"AB": 3, "BE": 3, "AC": 4, "AD": 8, "CE": 8, "DE": 4, "EB": 3, "EC": 8}
SLOW_SHARE = 0.7
"""From A to E, where Fast rides for 6 minutes and Slow for 12."""


def trips(days=4, each=300):
    """With a wait of up to 4 minutes, and about 2 at the gates."""
    random, tables = np.random.default_rng(0), []
    for ends, ride in (RIDES | {"AE": 6}).items():
        count = days * each
        entered = pd.Timestamp(MONDAY) + pd.to_timedelta(np.arange(count) % days, "D")
        entered += pd.to_timedelta(random.integers(7 * 3600, 10 * 3600, count), "s")
        minutes = ride + 6 * (ends == "AE") * (random.random(count) < SLOW_SHARE)
        minutes = minutes + random.uniform(0, 4, count) + random.gamma(4, 0.5, count)
        times = {"entry_time": entered, "exit_time": entered + pd.to_timedelta((60 * minutes).round(), "s")}
        tables.append(pd.DataFrame(times | {"origin": ends[0], "destination": ends[1]}))
    return pd.concat(tables, ignore_index=True).rename_axis("card").reset_index()
