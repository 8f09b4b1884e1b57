"""Each fault by itself, on the virtual clock."""

import json
import random

import pytest

from foglasso.errors import InputError
from foglasso.uplink.documents import Reselect
from foglasso.uplink.node import Publish
from foglasso_simulator.virtual import Weather
from foglasso_simulator.virtual.fleet import COORDINATOR
from tests.fleets import Rig

FORTNIGHT = 14 * 86_400


@pytest.fixture
def rig(tmp_path):
    return filled(Rig(state=tmp_path))


def filled(rig):
    rig.sense(rig.grid.window + 12)
    assert rig.result.reason == "the window filled"
    return rig


def ask(rig):
    """Ask for a selection, go on sensing, and return the reply."""
    before = len(rig.published["replies"])
    rig.network.publish(Reselect(id=f"r{before}").to(rig.topics("reselect")))
    yield
    rig.sense_until(lambda: len(rig.published["replies"]) > before)
    yield json.loads(rig.published["replies"][-1].payload)


def chosen_on(rig, site):
    return [pick.channel for pick in rig.result.selected if pick.gateway == site]


def a_site_with_chosen_channels(rig):
    return next(site for site in ("west", "north") if chosen_on(rig, site))


@pytest.mark.parametrize("fault", ["dies", "loses power", "is slow"])
def test_a_gateway_that_fails_in_mid_round_is_named_and_the_rest_are_certified(rig, fault):
    steps, started = ask(rig), rig.time
    next(steps)
    rig.run(0.015)
    assert not rig.published["replies"]
    if fault == "is slow":
        rig.clients["west"].weather = Weather(delay=40)
    else:
        rig.stop("west", power_cut=fault == "loses power")
    assert next(steps)["result"]["gateways"] == {"answered": ["east", "north"], "missing": ["west"]}
    assert rig.time < started + rig.settings.deadline
    rig.assert_is_the_lasso(rig.result)


def test_a_short_absence_leaves_the_result_and_a_long_one_replaces_it_until_the_return(rig):
    site, count = a_site_with_chosen_channels(rig), len(rig.results())
    rig.stop(site)
    rig.sense(15)
    assert len(rig.results()) == count
    assert f"gateway {site} is offline" in rig.waiting
    rig.sense(15)
    assert rig.result.gateways.missing == [site]
    rig.start(site)
    rig.resend(site)
    rig.sense_until(lambda: not rig.result.gateways.missing, 20)
    rig.assert_is_the_lasso(rig.result)


def test_without_the_targets_gateway_the_result_stands_and_the_coordinator_says_why(rig):
    count = len(rig.results())
    rig.stop("east")
    rig.sense(100)
    why = "gateway east, which has the target, is offline"
    assert len(rig.results()) == count
    assert json.loads(rig.network.retained["foglasso/coordinator"].payload)["waiting"] == {
        "default": why
    }
    assert rig.reselect().error == why
    assert rig.predictions()[-1].measured is None  # and predictions go on


def test_after_a_broker_restart_all_retained_state_is_back(rig):
    before, result = set(rig.network.retained), rig.result
    connected = rig.stop_broker()
    rig.sense(10)
    for key in connected:
        rig.mend(key)
    rig.sense(10)
    assert set(rig.network.retained) == before
    assert rig.result.selected == result.selected
    rig.assert_forwarded(rig.plant.target, range(min(rig.truth), max(rig.truth) - 8))


def test_rows_outlast_a_cut_uplink_and_a_reboot_and_arrive_in_order(rig):
    first, seen = max(rig.truth), len(rig.batches())
    rig.cut("east")
    rig.sense(200)  # longer than the buffer, so only the outbox has them
    rig.stop("east")
    rig.start("east", connect=False)
    rig.sense(50)
    rig.mend("east")
    rig.sense(10)
    rig.assert_forwarded(rig.plant.target, range(first, first + 245))
    starts = [batch.times[0] for batch in rig.batches()[seen:] if batch.gateway == "east"]
    assert starts == sorted(starts)


def test_a_full_outbox_drops_its_oldest_rows_and_reports_the_gap(tmp_path):
    rig = filled(Rig(state=tmp_path, gateway={"outbox": "50s"}))
    first = max(rig.truth)
    rig.cut("east")
    rig.sense(150)
    rig.mend("east")
    rig.sense(10)
    (gap,) = [json.loads(message.payload) for message in rig.published["gaps"]]
    lost = [
        row for row in range(first, first + 150) if row not in rig.forwarded()[rig.plant.target]
    ]
    assert 90 < len(lost) < 110
    assert gap["gateway"] == "east"
    assert gap["start"] <= f"{rig.grid.start(lost[0]):%FT%TZ}"
    assert gap["end"] == f"{rig.grid.start(lost[-1] + 1):%FT%TZ}"
    assert rig.status("east")["skipped"]["outbox full"]


def test_a_killed_coordinator_resumes_with_no_row_lost_and_nothing_fetched(rig):
    first, result, spent = max(rig.truth), rig.result, rig.uplink_bytes()["selecting"]
    rig.stop(COORDINATOR, power_cut=True)
    rig.sense(20)
    rig.start(COORDINATOR)
    rig.sense(15)
    for channel in [rig.plant.target, *(pick.channel for pick in result.selected)]:
        rig.assert_forwarded(channel, range(first, first + 25))
    assert rig.uplink_bytes()["selecting"] == spent
    predicted = {rig.grid.row(p.time.timestamp()) for p in rig.predictions() if not p.missing}
    assert predicted >= set(range(first, first + 25))


def test_a_restarted_gateway_selects_from_its_saved_buffer(rig):
    rig.run(0.01)
    rig.stop("west")
    rig.start("west")
    rig.sense(6)
    result = rig.reselect().result
    assert result.gateways.missing == []
    rig.assert_is_the_lasso(result)


@pytest.mark.parametrize(
    "name", ["east/buffer.npz", "east/outbox.db", "@coordinator/coordinator.json"]
)
@pytest.mark.parametrize(
    "damage", [lambda data: data[:200], lambda data: data[::-1]], ids=["cut", "garbled"]
)
def test_a_damaged_state_file_is_set_aside_with_a_message(rig, tmp_path, caplog, name, damage):
    path = tmp_path / name
    rig.stop(path.parent.name)
    path.write_bytes(damage(path.read_bytes()))
    rig.start(path.parent.name)
    rig.sense(40)
    assert path.with_name(f"{path.name}.damaged").exists()
    assert f"{path} cannot be read" in caplog.text
    assert rig.reselect().result.certified


def test_state_from_a_newer_release_is_refused_and_left_alone(rig, tmp_path):
    rig.stop(COORDINATOR)
    path = tmp_path / COORDINATOR / "coordinator.json"
    path.write_text('{"version": 99}')
    with pytest.raises(InputError, match="newer foglasso"):
        rig.start(COORDINATOR)
    assert path.exists()


@pytest.mark.parametrize("name", ["east", COORDINATOR])
def test_the_newer_of_two_namesakes_stops_and_nothing_of_it_is_mixed_in(rig, name):
    first = max(rig.truth)
    rig.start("twin", name=name)
    for _ in range(30):
        if name == "east":
            rig.hear("twin", "east/meter", b'{"kw": -1}')
        rig.sense(1)
    assert "already running" in str(rig.clients["twin"].stopped_by)
    assert not rig.clients[name].stopped_by
    rig.assert_forwarded(rig.plant.target, range(first, first + 20))
    rig.assert_is_the_lasso(rig.reselect().result)


def test_a_slow_and_lossy_link_still_completes_a_selection():
    rig = Rig(window=200, weather=Weather(delay=0.15, loss=0.05))
    rig.sense_until(lambda: rig.result)
    assert rig.result.gateways.missing == []
    rig.assert_is_the_lasso(rig.result)


@pytest.mark.parametrize("jump", [-FORTNIGHT, FORTNIGHT])
def test_a_gateways_clock_may_jump_and_its_rows_stay_in_step(rig, jump):
    ring = rig.gateway("west").site.buffer.ring
    rig.clients["west"].skew = jump
    rig.sense(30)
    assert rig.gateway("west").site.buffer.ring is ring
    assert rig.status("west")["skew"] == pytest.approx(jump, abs=0.2)
    result = rig.reselect().result
    assert result.gateways.missing == []
    rig.assert_is_the_lasso(result)


@pytest.mark.parametrize("skew", [-FORTNIGHT, FORTNIGHT])
@pytest.mark.parametrize("stamped", [False, True])
def test_rows_made_offline_on_a_wrong_clock_are_put_right(rig, skew, stamped):
    rig.stop("east", power_cut=True)
    rig.run(30)
    rig.start("east", skew=skew, connect=False)
    sent = {}
    for value in range(20):
        rig.run(0.5)
        stamp = {"ts": rig.time + skew} if stamped else {}  # by a program on the same Pi
        rig.hear("east", "east/meter", json.dumps({"kw": value, **stamp}).encode())
        sent[rig.grid.row(rig.time)] = value
        rig.run(0.5)
    rig.mend("east")
    rig.run(15)
    forwarded = rig.forwarded()[rig.plant.target]
    assert {row: forwarded[row] for row in sent} == sent
    assert min(rig.truth) <= min(forwarded) < max(forwarded) < rig.grid.row(rig.time)


@pytest.mark.parametrize("jump", [-FORTNIGHT, FORTNIGHT])
def test_the_fleet_follows_a_jump_of_the_coordinators_clock(rig, jump):
    rig.clients[COORDINATOR].skew = jump
    for value in range(100):
        for site, topic in [("east", "east/meter"), ("west", "west/copy")]:
            rig.hear(site, topic, json.dumps({"kw": value * value % 17}).encode())
        rig.run(1)
    result = rig.reselect().result
    assert result.twins == ["west/copy:kw"]
    assert result.window.end.timestamp() == pytest.approx(rig.time + jump, abs=5)


def test_malformed_repeated_and_stale_messages_change_no_result(rig):
    dice, stale = random.Random(0), [*rig.published["up"], *rig.published["down"]]
    steps = ask(rig)
    next(steps)
    for message in stale * 2:
        if dice.random() < 0.5:
            message = message._replace(
                payload=message.payload[: dice.randrange(len(message.payload))]
            )
        rig.network.publish(message)
        rig.run(0.0002)
    for kind in ("up/west", "down/west", "status/west", "status/a/b", "reselect", "coordinator"):
        for payload in (b"{", b"[]", b'{"state": "online"}', b"\xff" * 70_000):
            rig.network.publish(Publish(rig.topics(kind), payload))
    assert next(steps)["result"]["gateways"]["missing"] == []
    rig.assert_is_the_lasso(rig.result)
    assert rig.coordinator.skips.counts["bad message"] > 20
    assert rig.gateway("west").site.skips.counts["bad uplink message"] > 5
