"""The time-dependent hierarchical flow network: origin, interval, destination, path and travel time."""
