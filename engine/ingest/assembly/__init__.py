"""Joins what the tables held into one Dataset."""
