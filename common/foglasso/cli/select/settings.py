"""The flags of `foglasso select`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from foglasso.cli.files import FileSettings
from foglasso.rounds.options import Options
from foglasso.settings import AsJson, Costs, Metavar, Patterns, Settings

Split = Literal["columns", "rows", "products"]
Written = Annotated[Path | None, Metavar("FILE")]


class _Question(Settings):
    file: Path
    target: Annotated[str, Metavar("COLUMN")] = Field(description="The column to predict.")
    target_as: Annotated[Literal["numbers", "classes"] | None, Metavar("numbers|classes")] = Field(
        None, description="Text and codes such as 0, 1, 2 are classes unless you say otherwise."
    )


# The last base's flags come first in --help.
class SelectSettings(FileSettings, Options, _Question):
    exclude: Patterns = Field((), description="Never select these; * and ? are wild. Repeatable.")
    cost: Costs = Field((), description="Multiply these columns' penalty. Repeatable.")
    group: Patterns = Field((), description="Select these together, or not at all. Repeatable.")
    group_by: Annotated[str | None, Metavar("MARK")] = Field(
        None, min_length=1, description="Group the names that agree up to their last MARK, as _."
    )
    shards: Annotated[int | None, Metavar("K")] = Field(
        None, ge=1, description="Cut the columns into so many shards.  [default: the quickest]"
    )
    split: Annotated[Split | None, Metavar("columns|rows|products")] = Field(
        None, description="How to divide the work.  [default: the quickest]"
    )
    scheduler: Annotated[str | None, Metavar("ADDRESS")] = Field(
        None, description="A Dask scheduler, whose workers then keep the shards."
    )
    output: Written = Field(None, description="Write the reduced table: .csv .tsv .parquet .xlsx")
    plot: Written = Field(None, description="Draw the Lasso path: .png .svg .pdf")
    as_json: AsJson = False
