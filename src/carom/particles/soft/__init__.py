"""Soft bodies: jelly, balloons, rope and cloth. `step.py` orders the stages."""
