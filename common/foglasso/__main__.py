"""`python -m foglasso` is the `foglasso` command."""

from foglasso.cli import main

main()
