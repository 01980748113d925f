"""Joints. Each kind only measures its coordinates; one solver serves them all."""
