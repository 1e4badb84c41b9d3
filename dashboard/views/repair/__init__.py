"""Gaps, repairs, and tests of them."""
