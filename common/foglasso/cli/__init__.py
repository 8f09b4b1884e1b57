"""The `foglasso` command. A subcommand's module is imported only when it is run."""

import importlib
import io
import re
import sys

import click

from foglasso.errors import FoglassoError, NameTakenError

# name: (the module whose `command` it is, its line in --help)
COMMANDS = {
    "demo": ("foglasso_simulator.demo", "Run a whole fleet on this machine, in half a minute."),
    "select": ("foglasso.cli.select", "Choose the columns of a file that predict a target."),
    "scan": ("foglasso_gateway.scan", "List what a gateway would read from a broker."),
    "gateway": ("foglasso_gateway.command", "Buffer a site's sensors, and forward the chosen."),
    "coordinator": ("foglasso_coordinator.command", "Select channels, and publish the results."),
    "channels": ("foglasso_coordinator.clients.channels", "List the fleet's channels."),
    "reselect": ("foglasso_coordinator.clients.reselect", "Select now, and print the result."),
    "watch": ("foglasso_coordinator.clients.watch", "Follow the results."),
    "simulate": ("foglasso_simulator.command", "Publish a swarm of sensors, or replay a file."),
}

EXIT_NAME_TAKEN = 78  # EX_CONFIG: a supervisor should not start this process again
EXIT_INTERRUPTED = 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(COMMANDS[cmd_name][0]).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    epilog="\b\nExample:\n  foglasso demo",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="foglasso")
@click.pass_context
def _foglasso(ctx: click.Context) -> None:
    """The Lasso of a whole sensor fleet, for a small fraction of the traffic."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())


def main() -> None:
    """Run a subcommand. What the user can mend ends as one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # its code page may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(_foglasso.main(prog_name="foglasso", standalone_mode=False))
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except FoglassoError as error:
        _fail(str(error), EXIT_NAME_TAKEN if isinstance(error, NameTakenError) else 1)
    except click.Abort:
        sys.exit(EXIT_INTERRUPTED)


def _fail(message: str, code: int) -> None:
    from foglasso.text import printable

    # A URL given in the wrong place is quoted back, and may have a password in it.
    message = re.sub(r"(:/+[^\s:/]*:)\S*@", r"\1***@", message)
    click.echo(f"foglasso: {printable(message)}", err=True)
    sys.exit(code)
