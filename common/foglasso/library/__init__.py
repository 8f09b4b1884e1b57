"""Selection on a table that a caller has at hand."""
