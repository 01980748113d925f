"""The rows that are the world, and the bookkeeping that all stages share."""
