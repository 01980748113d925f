"""Which shapes are near, which touch, and when they will hit."""
