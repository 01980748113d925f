"""All that is compiled. `step.py` orders the stages, and each folder is one part of them."""
