"""What the benchmarks' commands share: Markdown tables, and running parts by name."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is known. Columns after the first are numbers."""
    print(f"| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def run_parts(parts: Mapping[str, Callable[[], object]]) -> None:
    """Run the parts that the command line names, or all of them."""
    names, sys.argv[1:] = sys.argv[1:] or list(parts), []
    if unknown := set(names) - parts.keys():
        sys.exit(f"no part is called {min(unknown)}; there are {', '.join(parts)}")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        parts[name]()
