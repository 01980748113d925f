"""The character controller."""
