import re

import numpy as np
import pytest

from foglasso.errors import InputError
from foglasso_simulator.plant import DAY, Plant


def filled(rows):
    return np.where(np.isnan(rows), np.nanmean(rows, axis=0), rows)


def explained(plant, rows, names):
    """The R² of the target on some channels."""
    rows = filled(rows)
    centred = rows - rows.mean(axis=0)
    y = centred[:, plant.channels.index(plant.target)]
    X = centred[:, [plant.channels.index(name) for name in names]]
    return 1 - np.linalg.lstsq(X, y, rcond=None)[1][0] / (y @ y)


@pytest.mark.parametrize(("channels", "sites"), [(2000, 8), (301, 12), (13, 1), (12, 12)])
def test_devices_cover_the_channels_and_sites_share_them_evenly(channels, sites):
    plant = Plant(channels, sites, drivers=2)
    assert len(set(plant.channels)) == channels == plant.rows(1).shape[1]
    assert plant.target == "east/meter:kw"
    for device in plant.devices:
        assert device.topic.startswith(device.site + "/")
        assert plant.channels[device.columns] == [f"{device.topic}:{f}" for f in device.fields]
    shares = [sum(len(d.fields) for d in plant.devices if d.site == s) for s in plant.sites]
    assert sum(shares) == channels
    assert max(shares) - min(shares) <= 1
    assert all(re.fullmatch(r"[a-z0-9-]+", site) for site in plant.sites)


def test_rows_depend_on_the_seed_and_not_on_how_the_calls_are_cut():
    whole, cut = Plant(200, seed=3).rows(300), Plant(200, seed=3)
    np.testing.assert_array_equal(whole, np.vstack([cut.rows(n) for n in (1, 0, 7, 250, 42)]))
    assert not np.array_equal(whole[:, 0], Plant(200, seed=4).rows(300)[:, 0])


def test_readings_have_at_most_two_decimals():
    rows = Plant(200).rows(100)
    assert all(float(f"{value:.2f}") == value for value in rows[~np.isnan(rows)])
    assert not np.signbit(rows[~np.isnan(rows)]).any()


def test_whole_devices_drop_out_now_and_then():
    plant = Plant(400)
    missing = np.isnan(plant.rows(2000))
    assert 0.001 < missing.mean() < 0.01
    for device in plant.devices:
        gaps = missing[:, device.columns]
        assert (gaps.all(axis=1) == gaps.any(axis=1)).all()


def test_there_are_switches_twins_and_slow_noise():
    plant = Plant(200)
    rows = plant.rows(DAY)
    column = dict(zip(plant.channels, filled(rows).T, strict=True))
    switch = rows[:, [name.endswith(":running") for name in plant.channels]]
    assert set(switch[~np.isnan(switch)]) == {0, 1}
    twin = next(name for name in plant.channels if name.endswith("_backup"))
    assert 0.95 < np.corrcoef(column[twin], column[twin.removesuffix("_backup")])[0, 1] < 1
    assert np.median([np.corrcoef(x[1:], x[:-1])[0, 1] for x in column.values()]) > 0.7


def test_common_sets_how_alike_the_channels_are():
    def likeness(common):
        return np.median(np.abs(np.corrcoef(filled(Plant(100, common=common).rows(DAY)).T)))

    assert likeness(0) < 0.06 < likeness(0.3) < 0.25 < likeness(0.9)


def test_the_drivers_explain_the_target_until_it_is_rewired():
    plant = Plant(500, common=0)
    old = plant.drivers
    assert len(set(old) - {plant.target}) == 20
    assert explained(plant, plant.rows(1000), old) > 0.9
    plant.rewire()
    rows = plant.rows(1000)
    assert not set(old) & set(plant.drivers)
    assert explained(plant, rows, plant.drivers) > 0.9
    assert explained(plant, rows, old) < 0.3


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"channels": 4}, "8 sites"),
        ({"channels": 20}, "drivers"),
        ({"drivers": 0}, "drivers"),
        ({"common": 1}, "common"),
        ({"seed": -1}, "seed"),
    ],
)
def test_an_impossible_plant_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Plant(**settings)
