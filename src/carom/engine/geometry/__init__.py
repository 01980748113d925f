"""Convex shapes: manifolds, casts and times of impact. It knows no bodies."""
