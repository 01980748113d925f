"""Saves: a model that every later release opens, and a cache that only this engine trusts."""
