"""Typed requests for work. Two that would give the same result have the same key."""
