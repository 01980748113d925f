"""Continuous collision: impacts, resolved one at a time in order of time."""
