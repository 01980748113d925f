"""Rays, shape casts and overlap tests. They only read the world."""
