"""Fluids, by smoothed particle hydrodynamics, and their coupling to rigid and soft bodies."""
