"""Users' files: scenes, saves, Tiled maps, PhysicsEditor shapes and traced pictures."""
