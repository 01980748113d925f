"""Incompressible particle fluids. Start reading at `flow.py`."""
