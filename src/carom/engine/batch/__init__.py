"""The kernels of `Worlds`: many copies of one world, stepped, read and written in one call."""
