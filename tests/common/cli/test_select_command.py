import json
import os
import pty
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import foglasso
from foglasso.cli.select import command
from foglasso.errors import FoglassoError
from foglasso.library import planning
from foglasso.result import Result
from foglasso.tables import wide_form
from tests.common.lasso_checks import problem
from tests.shared import shared

X, y = problem(0, 3000, 12)
NAMES = [f"{room}_{kind}" for room in "abcd" for kind in ("co2", "lux", "temp")]


def run(*arguments):
    done = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert (done.exit_code, done.stderr) == (0, "")
    return done.stdout


def report(path, *arguments, target="kw"):
    return json.loads(run(path, "--target", target, *arguments, "--json"))


def chosen(found):
    return [pick["channel"] for pick in found["selected"]]


def weights(found):
    return [pick["weight"] for pick in found["selected"]]


@pytest.fixture
def save(tmp_path):
    def write(name="plant.csv", names=NAMES, **columns):
        frame = pd.DataFrame(X, columns=names).assign(**{"kw": y, **columns})
        path = tmp_path / name
        frame.to_parquet(path) if name.endswith("parquet") else frame.to_csv(path, index=False)
        return path

    return write


@pytest.fixture
def streaming(monkeypatch):
    """Makes a Parquet file of a few thousand rows count as a huge one."""
    monkeypatch.setattr(wide_form, "SAMPLE_CELLS", 1000)
    monkeypatch.setattr(planning, "SHARD_CELLS", 1000)


def test_the_json_is_a_result_without_times_or_gateways(cli, save):
    found = cli.json("select", save(remark="fine"), "--target", "kw", "-k", 4, "--shards", 3)
    expected = foglasso.select(X, y, k=4)
    assert chosen(found) == [NAMES[index] for index in expected.indices]
    assert weights(found) == pytest.approx(expected.weights)
    assert (found["window"], found["channels"], found["shards"]) == ({"rows": 3000}, 12, 3)
    assert found["left_out"] == {"remark": "text"}
    assert "gateways" not in found
    assert Result.model_validate(found).certified
    predicted = X[:, expected.indices] @ [p["coef"] for p in found["selected"]] + found["intercept"]
    assert predicted == pytest.approx(expected.predict(X))


@pytest.mark.parametrize(
    ("flags", "terms"),
    [
        (["--alpha", 0.3], {"alpha": 0.3}),
        ([], {}),
        (["-k", 3, "--l1-ratio", 0.4], {"k": 3, "l1_ratio": 0.4}),
        (["-k", 3, "--mode", "pruned"], {"k": 3, "mode": "pruned"}),
        (["-k", 3, "--split", "products"], {"k": 3}),
        (["-k", 2, "--group-by", "_"], {"k": 2, "groups": np.arange(12) // 3}),
        (
            ["-k", 2, "--group", "*co2", "--group", "*lux", "--group", "*p"],
            {"k": 2, "groups": np.arange(12) % 3},
        ),
        (["-k", 3, "--cost", "*=2", "--cost", "a_*=0.5"], {"k": 3, "costs": [0.5] * 3 + [2] * 9}),
    ],
)
def test_flags_mean_what_the_library_means(save, flags, terms):
    found, expected = report(save(), *flags), foglasso.select(X, y, **terms)
    assert chosen(found) == [NAMES[index] for index in expected.indices] != []
    assert weights(found) == pytest.approx(expected.weights)
    assert found["shortlist_certified"] == expected.shortlist_certified


def test_a_twin_of_the_target_is_flagged_and_can_be_excluded(save):
    path = save(watts=1000 * y)
    assert "--exclude watts" in report(path, "-k", 1)["note"]
    found = report(path, "-k", 3, "--exclude", "wat?s")
    assert found["left_out"] == {"watts": "excluded"}
    assert weights(found) == pytest.approx(foglasso.select(X, y, k=3).weights)


def test_codes_are_classes_unless_told_otherwise(save):
    codes = pd.qcut(y, 3, labels=False)
    by_code = report(save(kw=codes), "-k", 3)
    by_word = report(save(kw=np.array(["low", "mid", "high"])[codes]), "-k", 3)
    assert weights(by_code) == weights(by_word)
    assert sorted(by_code["classes"]) == ["0", "1", "2"]
    assert "--target-as numbers" in by_code["notes"][0]
    numbers = report(save(kw=codes), "-k", 3, "--target-as", "numbers")
    assert weights(numbers) == pytest.approx(foglasso.select(X, codes * 1.0, k=3).weights)


def test_a_two_valued_number_gets_the_plain_lasso_on_its_values():
    path = shared("data/secom.parquet")
    found = report(path, "-k", 20, target="target")
    table = pd.read_parquet(path)
    expected = foglasso.select(table.drop(columns=["time", "target"]), table["target"] * 1.0, k=20)
    assert (found["classes"], found["certified"]) == (None, True)
    assert weights(found) == pytest.approx(expected.weights)


def test_a_streamed_file_gives_the_answer_of_the_whole(save, streaming, tmp_path):
    holed = np.where(np.arange(3000) == 2500, -200, X[:, 0])
    flags = "-k", 4, "--missing", -200, "--exclude", "d_*"
    whole = report(save(a_co2=holed), *flags, "--split", "columns")
    streamed = report(save("a.parquet", a_co2=holed), *flags, "--output", tmp_path / "out.csv")
    assert (streamed["split"], chosen(streamed)) == ("rows", chosen(whole))
    assert weights(streamed) == pytest.approx(weights(whole))
    assert streamed["notes"] == ["Rows 2,001 to 3,000: Read 1 cell holding -200 as missing."]
    written = pd.read_csv(tmp_path / "out.csv")
    assert (list(written), len(written)) == ([*chosen(whole), "kw"], 3000)
    in_memory = report(save("a.parquet", a_co2=holed), *flags, "--split", "columns")
    assert weights(in_memory) == pytest.approx(weights(whole))


def test_a_streamed_file_sorted_by_class_still_has_classes(save, streaming):
    codes = np.arange(3000) // 1000
    found = report(save("a.parquet", kw=codes, a_co2=codes % 2 + X[:, 0] / 50), "-k", 1)
    assert (found["classes"], chosen(found)) == (["0", "1", "2"], ["a_co2"])


def test_names_stay_text_in_the_table_and_the_plot(save, tmp_path):
    pytest.importorskip("matplotlib")
    names = ["[red]a", "$x^$ and $", "_hidden", "<b>&amp;", *NAMES[4:]]
    labels = np.array(["\x1b[2Jx", "[bold]y", "z"])[pd.qcut(y, 3, labels=False)]
    path = save("a.parquet", names, kw=labels)
    text = run(path, "--target", "kw", "-k", 12, "--plot", tmp_path / "path.svg")
    drawn = list(ElementTree.parse(tmp_path / "path.svg").getroot().itertext())
    assert all(name in text and name in drawn for name in names)
    assert "[bold]y" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("flags", "claim"),
    [
        (["-k", 4], "at every alpha shown"),
        (["-k", 4, "--l1-ratio", 0.5], "at the dots"),
        (["-k", 2, "--mode", "pruned"], "(mode pruned) is not"),
        (["--alpha", 99], "Nothing was selected"),
    ],
)
def test_the_plot_says_what_is_certified(save, tmp_path, flags, claim):
    pytest.importorskip("matplotlib")
    run(save(), "--target", "kw", *flags, "--plot", tmp_path / "path.svg")
    assert claim in (tmp_path / "path.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "kW2"], "closest are 'kw'"),
        (["-k", 13], "k is 13, but there are only 12"),
        (["-k", 2, "--alpha", 1], "k or alpha, not both"),
        (["--exclude", "a_c02"], "--exclude 'a_c02' fits no column; the closest are 'a_co2'"),
        (["--exclude", "*"], "no column is left"),
        (["--cost", "a_*=1e9"], "--cost: .* less than"),
        (["--cost", "a_*"], "--cost"),
        (["--group-by", "/"], "no column's name holds '/'"),
        (["--shards", 0], "--shards"),
        (["--output", "out.doc"], "must end in"),
        (["--plot", "nowhere/path.png"], "no folder"),
        (["--target", "remark", "--target-as", "numbers"], "holds text"),
    ],
)
def test_a_slip_is_named(save, flags, message):
    with pytest.raises(FoglassoError, match=message):
        run(save(remark="fine"), "--target", "kw", *flags)


@pytest.mark.parametrize(
    ("module", "flags", "extra"),
    [("matplotlib", ["--plot", "a.png"], "plot"), ("distributed", ["--scheduler", "x"], "dask")],
)
def test_a_missing_extra_is_named(save, monkeypatch, module, flags, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(FoglassoError, match=rf"pip install 'foglasso\[{extra}\]'"):
        run(save(), "--target", "kw", *flags)


def test_a_terminal_sees_progress_while_the_json_stays_clean(cli, save):
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "foglasso", "select", save(), "--target", "kw", "--json"]
    env = cli.env | {"TERM": "xterm"}
    done = subprocess.run(line, stdout=subprocess.PIPE, stderr=terminal, env=env, timeout=60)
    shown = os.read(screen, 1 << 16)
    os.close(screen), os.close(terminal)
    assert b"Selecting" in shown
    assert json.loads(done.stdout)["certified"]


def test_a_name_outside_the_terminals_code_page_is_no_crash(cli, save):
    flags = "select", save(names=["ΔT", *NAMES[1:]]), "--target", "kw", "-k", 12
    narrow = {"PYTHONIOENCODING": "ascii"}
    assert "\\u0394T" in cli(*flags, env=narrow).stdout
    assert "ΔT" in chosen(json.loads(cli(*flags, "--json", env=narrow).stdout))


@pytest.mark.parametrize(("name", "noted"), [("path.png", True), ("path.svg", False)])
def test_letters_that_the_plot_cannot_draw_are_noted(save, tmp_path, name, noted):
    pytest.importorskip("matplotlib")
    found = report(save(names=["温度", *NAMES[1:]]), "-k", 12, "--plot", tmp_path / name)
    assert any("font lacks" in note for note in found["notes"]) == noted
