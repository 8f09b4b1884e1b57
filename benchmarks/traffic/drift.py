"""How soon the default policy follows when other channels begin to drive the target."""

from benchmarks.report import table
from benchmarks.traffic.runs import WINDOW, fleet_for
from foglasso_simulator.plant import Plant

CHANNELS, SITES, DRIVERS, SEEDS = 400, 4, 8, range(100, 108)


def follow(seed: int) -> list[object]:
    plant = Plant(CHANNELS, SITES, DRIVERS, seed)
    fleet = fleet_for(plant, k=DRIVERS)

    def found() -> int:
        return len({pick.channel for pick in fleet.results()[-1].selected} & {*plant.drivers})

    fleet.play(plant, 3 * WINDOW + 37 * seed % WINDOW, together=10)
    before, selections = found(), len(fleet.results())
    plant.rewire()
    changed_at = fleet.time
    fleet.play(plant, 3 * WINDOW // 2, together=10)
    ends = [r.window.end.timestamp() - changed_at for r in fleet.results()[selections:]]
    return [seed, before, ", ".join(f"{end / WINDOW:.2f}" for end in ends) or "never", found()]


def main() -> None:
    header = [f"Drivers held, of {DRIVERS}", "Selected again after (windows)", "New ones at 1.5"]
    table(["Seed", *header], map(follow, SEEDS))
