"""The experiments of the paper on the distributed equal-split Lasso. See docs/paper.md."""
