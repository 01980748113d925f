"""The broad phase, the narrow phase, graph colouring, contact events and sensors."""
