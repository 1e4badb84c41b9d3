"""Forecasters, the backtest and intervals."""
