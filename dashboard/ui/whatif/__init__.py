"""The controls and tabs of the What-if page."""
