"""How rigid bodies move: in flight, through impacts, and at rest on each other."""
