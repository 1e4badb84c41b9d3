"""Views of the counts at stations: ranks, peaks, groups, calendars and comparisons."""
