"""Soft bodies: jelly, balloons, rope and cloth."""
