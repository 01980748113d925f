"""Vectors, shapes and what can be worked out from them alone. This layer knows no bodies."""
