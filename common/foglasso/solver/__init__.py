"""The Lasso and its relatives on columns at hand. NumPy only, so that gateways stay small."""
