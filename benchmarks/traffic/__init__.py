"""Uplink bytes and accuracy: `python -m benchmarks.traffic`. docs/traffic.md has the method."""
