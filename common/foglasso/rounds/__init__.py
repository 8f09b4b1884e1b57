"""The rounds: how a coordinator and its shards reach the Lasso of all their columns."""
