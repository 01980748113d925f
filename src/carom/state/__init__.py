"""The tables that are the world, and the bookkeeping that every stage shares."""
