"""The kernels that change a world between steps."""
