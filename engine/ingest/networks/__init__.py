"""Lines and their stops, from a table of stops, a table of links or a GTFS feed."""
