"""The flags of every command that reads a table."""

from typing import Annotated, Any, Literal

from pydantic import Field

from foglasso.settings import Metavar, Settings


class FileSettings(Settings):
    missing: Annotated[tuple[str, ...], Metavar("TEXT")] = Field(
        (), description="What stands for a missing value, such as -200. Repeatable."
    )
    keep: Annotated[tuple[str, ...], Metavar("COLUMN")] = Field(
        (), description="A channel, though it looks like a time or an id. Repeatable."
    )
    decimal: Annotated[Literal[".", ","] | None, Metavar(".|,")] = Field(
        None, description="The decimal mark, for a file in which it is ambiguous."
    )
    sheet: Annotated[str | None, Metavar("NAME")] = Field(None, description="Of a workbook.")

    @property
    def reading(self) -> dict[str, Any]:
        """The arguments for `foglasso.tables`."""
        return {name: getattr(self, name) for name in FileSettings.model_fields}
