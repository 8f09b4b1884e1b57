"""Watching a running node from outside. Only `server` and `metrics` load web libraries."""
