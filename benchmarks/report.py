"""What the benchmarks' commands share: Markdown tables, and running parts by name."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    """Columns after the first are numbers."""
    print_row(*titles)
    print(f"|---|{'--:|' * (len(titles) - 1)}")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is known."""
    print_header(*header)
    for row in rows:
        print_row(*row)
    print()


def run_parts(parts: Mapping[str, Callable[[], object]]) -> None:
    """Run the parts that the command line names, or all of them."""
    names, sys.argv[1:] = sys.argv[1:] or list(parts), []
    if unknown := set(names) - parts.keys():
        sys.exit(f"no part is called {min(unknown)}; there are {', '.join(parts)}")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        parts[name]()
