"""The examples in the pages on the library, the select command and files all run."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from foglasso.cli.select import command

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
    assert found
    return found


def select(line):
    done = CliRunner().invoke(command, shlex.split(line)[2:], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture
def plant(tmp_path, monkeypatch):
    """The files that the examples name, in the working folder."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.RandomState(0)
    names = [f"pump{n}_{field}" for n in (1, 2, 3, 4) for field in ("rpm", "temp", "flow")]
    frame = pd.DataFrame(rng.normal(50, 10, (1440, 12)).round(1), columns=names)
    kw = frame.eval("0.4 * pump3_rpm + 0.2 * pump1_flow - 0.1 * pump3_temp") + rng.randn(1440)
    frame = frame.assign(kw=kw.round(2), state=np.where(kw > 25, "busy", "idle"))
    frame.insert(0, "time", pd.date_range("2026-03-01", periods=1440, freq="min"))
    frame.to_csv("plant.csv", index=False)
    frame.to_parquet("huge.parquet")


@pytest.mark.parametrize("page", ["library.md", "files.md"])
def test_the_python_examples_run_in_order(plant, page):
    scope = {}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), scope)


@pytest.mark.parametrize("line", "".join(blocks("select.md", "sh")).splitlines())
def test_a_command_selects_something(plant, line):
    assert "pump3_rpm" in select(line)


def test_the_output_shown_is_what_the_first_command_prints(plant):
    shown = select(blocks("select.md", "sh")[0])
    assert shown.split() == blocks("select.md", "text")[0].split()


def test_every_option_is_on_a_page():
    pages = (DOCS / "select.md").read_text() + (DOCS / "files.md").read_text()
    flags = [flag for option in command.params for flag in option.opts if flag.startswith("-")]
    assert [flag for flag in flags if f"`{flag}" not in pages] == []
