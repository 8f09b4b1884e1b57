"""The services' speed and memory: `python -m benchmarks.service`. docs/speed.md has the method."""
