"""Fields: wind, drag, pools, attraction and jitter."""
