"""`Worlds`: many copies of one world, stepped as a batch."""
