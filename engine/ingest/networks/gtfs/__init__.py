"""A GTFS feed as a network."""
