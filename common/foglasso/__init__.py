"""The Lasso of a whole sensor fleet, for a small fraction of the traffic."""
