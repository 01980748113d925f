"""Speed and accuracy of Carom beside pymunk and pyb2d3. Run `python -m benchmarks --help`."""
