"""Adds what an import brought to what is held: as more of the whole, a correction or a repeat."""
