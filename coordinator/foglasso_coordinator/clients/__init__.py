"""Commands that talk to a running fleet through its broker."""
