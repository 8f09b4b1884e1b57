import subprocess
import sys

import pytest
from click.testing import CliRunner

from foglasso.cli import COMMANDS, main
from foglasso.cli.options import settings_command
from foglasso_coordinator.settings import CoordinatorSettings

BROKER = ["--broker", "mqtt://127.0.0.1:1"]
JOB = ["coordinator", *BROKER, "--target", "t"]


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def call(*arguments, config=None):
        if config is not None:
            (tmp_path / "f.toml").write_text(config)
            arguments += ("--config", str(tmp_path / "f.toml"))
        monkeypatch.setattr(sys, "argv", ["foglasso", *arguments])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("arguments", "config", "named"),
    [
        (["gatewy"], None, "gatewy"),
        ([*JOB, "--perod", "1s"], None, "--perod"),
        ([*JOB, "--period", "soon"], None, "--period: 'soon' is not a duration"),
        ([*JOB, "-k", "0"], None, "-k"),
        ([*JOB, "-k", "2", "--alpha", "1"], None, "not both"),
        ([*JOB, "--mode", "fast"], None, "--mode"),
        ([*JOB, "--cost", "pump"], None, "--cost"),
        ([*JOB, "--window", "10", "--flush", "1h"], None, "--flush"),
        ([*JOB, "--broker", "http://x"], None, "--broker: expected a URL"),
        ([*JOB, "--broker-ca", "absent.pem"], None, "--broker-ca"),
        (["coordinator", *BROKER], None, "--target is required"),
        (["coordinator", "--target", "t"], None, "--broker is required"),
        (
            ["gateway", "--name", "a/b", "--sensors", "mqtt://x", "--uplink", "mqtt://x"],
            None,
            "--name",
        ),
        (["scan", "--sensors", "mqtt://x", "--topic", "a/#/b"], None, "--topic"),
        (JOB, "windw = 5", "unknown key 'windw'; did you mean 'window'?"),
        (JOB, "window = ", "f.toml"),
        (JOB, "[jobs.a]\ntraget = 'x'", "jobs.a.traget"),
        (JOB, "[jobs.a]\nk = -1", "jobs.a.k"),
        (JOB, "jobs = 3", "jobs"),
    ],
)
def test_a_bad_flag_or_key_is_named_in_one_line(run, arguments, config, named):
    code, printed = run(*arguments, config=config)
    assert code
    assert not printed.out
    (line,) = printed.err.splitlines()
    assert named in line


@pytest.mark.parametrize("name", COMMANDS)
def test_every_commands_help_has_an_example(run, name):
    code, printed = run(name, "--help")
    assert not code
    assert f"foglasso {name}" in printed.out.partition("Example:")[2]


def test_flags_beat_variables_which_beat_the_file_and_jobs_inherit(tmp_path):
    (tmp_path / "f.toml").write_text(
        'broker = "mqtt://a"\nperiod = "5s"\nwindow = 100\nk = 3\nexclude = "x*"\n'
        '[jobs.a]\ntarget = "p"\n[jobs.b]\ntarget = "q"\nalpha = 0.5\nby-device = true\n'
    )
    got = []
    command = settings_command(CoordinatorSettings, example="")(got.append)
    env = {
        "FOGLASSO_WINDOW": "200",
        "FOGLASSO_PERIOD": "2s",
        "FOGLASSO_CONFIG": str(tmp_path / "f.toml"),
    }
    CliRunner().invoke(command, ["--period", "20ms"], env=env, catch_exceptions=False)
    (settings,) = got
    assert (settings.period, settings.window, settings.grid.flush) == (0.02, 200, 50)
    jobs = {
        name: (j.target, j.k, j.alpha, j.exclude, j.by_device) for name, j in settings.jobs.items()
    }
    assert jobs == {"a": ("p", 3, None, ("x*",), False), "b": ("q", None, 0.5, ("x*",), True)}


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("foglasso.cli", {"numpy", "pydantic"}),
        ("foglasso_gateway.command", {"scipy", "polars", "pandas", "bottle", "waitress", "rich"}),
    ],
)
def test_a_command_loads_only_what_it_needs(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not heavy & set(loaded.stdout.split())
