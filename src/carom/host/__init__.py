"""Python's side of the engine: its memory, the tables of handles, events and threads."""
