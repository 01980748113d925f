"""The joints that users make. Each turns its arguments into the settings of one general joint."""
