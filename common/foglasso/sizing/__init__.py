"""How many channels to select, when the caller does not say. `automatic` tells the whole story."""
