"""The Lasso and its relatives on columns that are at hand. NumPy only, so that gateways stay small."""
