"""Builds wheels that carry the compiled engine. None of this is installed."""
