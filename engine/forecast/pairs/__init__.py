"""Forecasters for OD pairs."""
