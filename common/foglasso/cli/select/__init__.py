"""`foglasso select`: the selection of a file's columns."""

import click

from foglasso.cli.options import settings_command
from foglasso.cli.select.settings import SelectSettings

EXAMPLE = """\
foglasso select plant.csv --target kw -k 10
foglasso select plant.xlsx --target kw --exclude 'meter*' --plot path.png"""


@settings_command(SelectSettings, example=EXAMPLE, arguments=("file",))
def command(settings: SelectSettings) -> None:
    """Choose the columns of FILE that best predict a target.

    FILE is a text table, a Parquet file or a workbook. With neither -k nor --alpha, k is chosen.
    """
    from foglasso.cli.select.job import run  # NumPy and Polars would slow --help.
    from foglasso.cli.terminal import console

    report = run(settings)
    if settings.as_json:
        click.echo(report.as_json().encode())
    else:
        console().print(report.rendered())
