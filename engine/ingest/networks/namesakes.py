"""Tells an interchange from two stations that only share a name, within one network."""

NEAR_KM = 0.2
"""Stops of one name that lie closer are one station, even if their codes differ."""
FAR_KM = 0.5
"""Stops of one name that lie further apart are two stations."""
