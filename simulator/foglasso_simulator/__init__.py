"""Sensors and fleets to try foglasso on: a swarm, a replayed table, and the demo."""
