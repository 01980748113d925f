"""Particles: sparks, fluids and soft bodies."""
