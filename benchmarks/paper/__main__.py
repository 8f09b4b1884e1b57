"""Prints every table of docs/paper.md, or those named, and draws its plot.

python -m benchmarks.paper [columns] [secom] [rows] [algorithms] [tall]
"""

from threadpoolctl import threadpool_limits

from benchmarks.paper import columns, rows, secom, timing
from benchmarks.report import run_parts
from benchmarks.selection_tables import DATA

ON_PUBLIC_SETS = {"columns": columns.main, "secom": secom.main, "rows": rows.main}
ON_GENERATED = {"algorithms": timing.algorithms, "tall": timing.tall}


def main() -> None:
    if not DATA.exists():
        print("Skipping the public sets: ../shared/data is absent.")
    with threadpool_limits(1):
        run_parts((ON_PUBLIC_SETS if DATA.exists() else {}) | ON_GENERATED)


if __name__ == "__main__":
    main()
