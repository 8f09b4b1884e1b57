"""A seeded mix of loss, repeats, reordering, cuts and restarts, and what must hold after it."""

import random

from foglasso.uplink.documents import Reselect
from foglasso_simulator.virtual import Weather
from foglasso_simulator.virtual.fleet import COORDINATOR
from tests.fleets import Rig

FORTNIGHT = 14 * 86_400


def run_schedule(seed, state):
    """Returns how many certified results were checked."""
    dice = random.Random(seed)
    weather = Weather(
        delay=dice.choice([0.005, 0.15]),
        jitter=dice.choice([0, 0.2, 1.0]),
        loss=dice.choice([0, 0.05, 0.15]),
        repeat=dice.choice([0, 0.1]),
    )
    every = dice.choice([None, 15])
    rig = Rig(36, seed=seed, window=60, k=4, every=every, state=state, weather=weather)
    # Until a gateway has met a coordinator it does not know what to forward.
    rig.sense_until(lambda: rig.forwarded())
    first = min(rig.truth)
    for _ in range(8):
        if dice.random() < 0.5:  # so that the fault strikes in the middle of a selection
            rig.network.publish(Reselect(id=f"r{dice.getrandbits(32)}").to(rig.topics("reselect")))
            rig.run(dice.random() * min(0.9, 8 * (weather.delay + weather.jitter)), step=0.1)
        _strike(rig, dice)
        rig.sense(dice.randrange(1, 15))

    # In calm weather, everyone is back unaided, and no row was lost.
    last = max(rig.truth)
    for client in rig.clients.values():
        client.weather = Weather()
    rig.sense(100)
    rig.sense_until(lambda: len(rig.coordinator.fleet.online()) == len(rig.plant.sites))
    rig.network.publish(Reselect(id="last").to(rig.topics("reselect")))
    rig.sense_until(lambda: any(m.topic.endswith("/last") for m in rig.published["replies"]))
    assert not [key for key, client in rig.clients.items() if client.stopped_by]
    assert rig.result.certified
    assert rig.result.gateways.missing == []
    rig.assert_forwarded(rig.plant.target, range(first, last))
    certified = [result for result in rig.results() if result.certified]
    for result in certified:
        rig.assert_is_the_lasso(result)
    for site in rig.plant.sites:
        rig.stop(site)
    return len(certified)


def _strike(rig, dice):
    site, rows = dice.choice(rig.plant.sites), dice.randrange(1, 25)
    match dice.choice(["cut", "restart", "power", "coordinator", "broker", "clock", "slow"]):
        case "cut":
            rig.cut(site)
            rig.sense(rows)
            rig.mend(site)
        case "restart" | "power" as fault:
            rig.stop(site, power_cut=fault == "power")
            rig.sense(rows)
            rig.start(site, skew=dice.choice([0, 0, -FORTNIGHT, FORTNIGHT]))
            rig.resend(site)
        case "coordinator":
            rig.stop(COORDINATOR, power_cut=dice.random() < 0.5)
            rig.sense(rows)
            rig.start(COORDINATOR)
        case "broker":
            connected = rig.stop_broker()
            rig.sense(rows)
            for key in connected:
                rig.mend(key)
        case "clock":
            rig.clients[site].skew += dice.choice([-FORTNIGHT, FORTNIGHT])
        case "slow":
            client, usual = rig.clients[site], rig.clients[site].weather
            client.weather = Weather(delay=10)
            rig.sense(rows)
            client.weather = usual
