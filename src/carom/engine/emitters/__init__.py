"""Emitters, and their particles."""
