"""Force fields, buoyancy, mutual gravity and explosions."""
