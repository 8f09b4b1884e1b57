"""The coordinator: knows the fleet, decides when to select, and publishes the results."""
