"""The kernels that Python calls: the step, and the edits between steps."""
