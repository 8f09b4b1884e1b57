"""Tables as people save them, read into numeric channels and a target.

A file becomes a `Sheet` of named columns (`delimited`, `workbook`, `parquet`, with `layout` and
`body` finding the table among titles and totals). A sheet in long form is spread out (`series`,
`align`, `long_form`). Cells become numbers (`numbers`), and `wide_form` sets time and id columns
aside (`roles`).
"""

from foglasso.tables.reading import Chunks, read_chunks, read_table
from foglasso.tables.table import Table
from foglasso.tables.writing import check_output, write_reduced

__all__ = ["Chunks", "Table", "check_output", "read_chunks", "read_table", "write_reduced"]
