"""What the coordinator selects, when, and what it publishes, on the virtual clock."""

import json

import numpy as np
import pytest

from foglasso_simulator.virtual import VirtualFleet
from tests.fleets import Rig


def reasons(rig):
    return [result.reason for result in rig.results()]


def test_it_says_what_it_waits_for_then_selects_at_a_quarter_and_when_the_window_fills():
    rig = Rig()
    rig.sense(14)
    assert rig.waiting == "the target has 10 of the 20 rows that a selection needs"
    rig.sense(80)
    assert reasons(rig) == ["the first selection", "the window filled"]
    assert 20 <= rig.results()[0].window.rows < 30
    assert rig.result.window.rows == 80
    for result in rig.results():
        rig.assert_is_the_lasso(result)


def test_a_first_selection_that_saw_part_of_a_backlog_is_made_again_when_the_rest_is_in():
    rig = Rig()
    first = rig.grid.row(rig.time) - 85
    rig.truth = dict(enumerate(rig.plant.rows(45), first))
    for late in (rig.plant.rows(40), ()):
        for site in rig.plant.sites:
            rig.resend(site)
        rig.run(3)
        rig.truth |= dict(enumerate(late, first + 45))
    rig.sense(30)
    assert reasons(rig) == ["the first selection", "the window filled"]
    assert rig.results()[0].window.rows == 45
    assert rig.result.window.rows > 70


def test_a_selection_that_still_predicts_is_kept_for_eight_windows_and_scored_on_later_rows():
    rig = Rig(window=400, flush=50, channels=40, drivers=3, k=4)
    rig.sense(9 * 400 + 10)
    assert reasons(rig)[1:] == ["the window filled", "8 windows have passed"]
    kept = rig.results()[1]
    later = [p for p in rig.predictions() if p.time >= kept.window.end][: kept.r2.later_rows]
    y, predicted = np.array([(p.measured, p.predicted) for p in later]).T
    assert kept.r2.later == pytest.approx(1 - np.mean((y - predicted) ** 2) / y.var())
    assert rig.result.r2.previous > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_the_result_follows_new_drivers_within_a_window_and_a_half(seed):
    rig = Rig(window=400, flush=25, drivers=3, k=6, seed=seed)
    rig.sense(830)
    rig.plant.rewire()
    rig.sense(600)
    assert "the error drifted" in reasons(rig)
    assert {pick.channel for pick in rig.result.selected} >= set(rig.plant.drivers)


def test_every_forces_a_cadence():
    rig = Rig(every=30)
    rig.sense(210)
    ends = [r.window.end.timestamp() for r in rig.results()[-4:]]
    assert np.diff(ends).tolist() == [30, 30, 30]


def test_a_chosen_channel_that_dies_is_named_in_predictions_and_then_replaced():
    rig = Rig()
    rig.sense(90)
    victim = rig.result.selected[0]
    rig.plant.broken.add(victim.channel.partition(":")[0])
    rig.sense(30)
    assert any(victim.channel in prediction.missing for prediction in rig.predictions())
    assert None in rig.forwarded()[victim.channel].values()
    assert reasons(rig)[2:] == ["a chosen channel died"]
    assert f"{victim.gateway}@{victim.channel}" in rig.result.dead
    assert victim.channel not in [pick.channel for pick in rig.result.selected]


def test_only_the_chosen_and_the_target_are_forwarded_and_each_row_once():
    rig = Rig()
    rig.sense(95)
    seen = len(rig.batches())
    rig.sense(30)
    cells = [(name, time) for b in rig.batches()[seen:] for name in b.values for time in b.times]
    assert len(cells) == len(set(cells)) == 30 * 6
    assert {name for name, _ in cells} == {
        rig.plant.target,
        *(p.channel for p in rig.result.selected),
    }
    times = [prediction.time for prediction in rig.predictions()]
    assert set(np.diff([time.timestamp() for time in times])) == {1}


def test_a_late_reading_is_forwarded_as_a_correction_and_is_in_the_next_selection():
    rig = Rig()
    rig.sense(100)
    row = max(rig.truth) - 30
    rig.hear(
        "east", "east/meter", json.dumps({"ts": row + 0.1, "kw": rig.truth[row][0] + 64}).encode()
    )
    rig.truth[row][0] += 32
    rig.sense(10)
    assert rig.forwarded()[rig.plant.target][row] == pytest.approx(rig.truth[row][0])
    rig.assert_is_the_lasso(rig.reselect().result)


def test_gateways_forward_the_union_of_several_jobs():
    names = Rig().plant.channels
    rig = Rig(jobs={"other": {"target": names[-1], "k": 2}})
    rig.sense(95)
    seen, results = len(rig.batches()), [rig.results(job)[-1] for job in ("default", "other")]
    rig.sense(10)
    assert [len(result.selected) for result in results] == [5, 2]
    wanted = {name for r in results for name in (r.target, *(p.channel for p in r.selected))}
    assert {name for batch in rig.batches()[seen:] for name in batch.values} == wanted
    rig.assert_is_the_lasso(results[1])
    assert rig.reselect("other").result.job == "other"
    assert "--job may be other, default" in rig.reselect("others").error


def test_kept_channels_are_forwarded_at_once_unaveraged_and_only_when_they_change():
    rig = Rig(keep=["*alarm*"], flush=60)
    rig.sense(2)
    for state in (b"OFF", b"OFF", b"ON", b"OFF"):
        rig.hear("west", "west/fire/alarm[1]", state)
        rig.run(0.1, step=0.05)
    assert [b.values for b in rig.batches() if b.kept] == [
        {"west/fire/alarm[1]": [v]} for v in (0, 1, 0)
    ]


@pytest.mark.parametrize("barred", [False, True])
def test_the_targets_twin_is_named_with_the_flag_that_bars_it(barred):
    rig = Rig(exclude=["west@*/display:*"] * barred)
    for _ in range(30):
        rig.sense(1)
        watts = 1000 * rig.truth[max(rig.truth)][0]
        rig.run(0.001)
        rig.hear("west", "west/display", json.dumps({"ts": rig.time - 0.5, "w": watts}).encode())
    twin = "west/display:w"
    if barred:
        assert twin not in [pick.channel for pick in rig.result.selected]
    else:
        assert rig.result.twins == [twin]
        assert f"--exclude {twin}" in rig.result.note


def test_by_device_selects_whole_devices():
    rig = Rig(by_device=True, k=3)
    rig.sense(90)
    chosen = {pick.channel for pick in rig.result.selected}
    topics = {name.partition(":")[0] for name in chosen}
    assert rig.result.certified
    assert len(topics) == 3 < len(chosen)


def test_a_costly_channel_must_earn_its_place_and_other_modes_and_penalties_run():
    plain = Rig()
    plain.sense(90)
    best = plain.result.selected[0].channel
    for settings in ({"cost": [f"{best}=50"]}, {"l1_ratio": 0.5}, {"mode": "pruned"}):
        rig = Rig(**settings)
        rig.sense(90)
        assert len(rig.result.selected) == 5
        assert rig.result.selected != plain.result.selected
        assert rig.result.certified != bool(rig.result.shortlist_certified) == ("mode" in settings)
        assert "cost" not in settings or best not in [p.channel for p in rig.result.selected]


def test_a_target_on_two_gateways_must_be_named_with_one():
    for target, answer in [("t", "say which: a@t or b@t"), ("b@t", None)]:
        fleet = VirtualFleet(["a", "b"], target=target, period=1, window=20, k=1)
        for second in range(12):
            fleet.hear("a", "t", str(second % 5).encode())
            fleet.hear("b", "t", str(second % 5 + second % 2).encode())
            fleet.run(1)
        outcome = fleet.reselect()
        if answer:
            assert answer in outcome.error
        else:
            assert [(p.gateway, p.channel) for p in outcome.result.selected] == [("a", "t")]


def test_the_result_counts_the_bytes_and_says_when_they_are_not_worth_it():
    rig = Rig(channels=24, flush=1)
    rig.sense(200)
    traffic = rig.coordinator.traffic(rig.network.now())
    counted = rig.uplink_bytes()
    assert traffic.uplink_bytes == pytest.approx(counted.total() - counted["connect"], rel=0.02)
    assert traffic.saving < 1
    assert "cost more" in rig.result.traffic.note


def test_default_settings_find_fast_slow_and_change_only_drivers():
    rng = np.random.default_rng(0)
    fleet = VirtualFleet(["a", "b"], target="meter")
    level = rng.normal(size=30)  # by index % 3: every second or so, every 300 s, on change
    for second in range(0, 400 * 60, 20):
        level[0::3] += 0.3 * rng.normal(size=10) - 0.05 * level[0::3]
        level[1::3] = rng.normal(size=10) if second % 300 == 0 else level[1::3]
        flips = np.zeros(30, bool)
        flips[2::3] = rng.random(10) < 0.01 if second else True
        level[flips] = level[flips] <= 0
        for j in np.flatnonzero(flips | (np.arange(30) % 3 < 1 + (second % 300 == 0))):
            fleet.hear("ab"[j % 2], f"s{j}", f"{level[j]:.2f}".encode())
        fleet.hear("a", "meter", f"{level[:3] @ [1, 1, 2] + 0.1 * rng.normal():.3f}".encode())
        fleet.run(20, step=20)
    result = fleet.results()[-1]
    assert result.certified
    assert {pick.channel for pick in result.selected[:3]} == {"s0", "s1", "s2"}
    assert result.r2.fitted > 0.95
