"""Summaries of measured ridership: totals, comparisons and flows."""
