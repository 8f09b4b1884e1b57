"""Finds the gateway that has a job's target, or says why none can be named."""

from foglasso.errors import closest
from foglasso_coordinator.fleet import Fleet
from foglasso_coordinator.history import Channel


def on(gateway: str, target: str) -> str:
    """What a target is called on one gateway."""
    return target.removeprefix(f"{gateway}@")


def holders(target: str, fleet: Fleet) -> list[Channel]:
    return [
        Channel(name, on(name, target))
        for name, status in sorted(fleet.online().items())
        if on(name, target) in status.targets
    ]


def why_not_found(target: str, fleet: Fleet) -> str:
    online = fleet.online()
    if not online:
        return "no gateway is online"
    if found := holders(target, fleet):
        choices = " or ".join(f"{gateway}@{name}" for gateway, name in found)
        return f"several gateways have the target {target}; say which: {choices}"
    names = {n for g, status in online.items() for n in status.closest.get(on(g, target), ())}
    if not names:
        return f"no gateway has heard the target {target} yet"
    return (
        f"no gateway has the target {target}; the closest names are "
        f"{', '.join(closest(target, sorted(names)))} (`foglasso channels` lists them all)"
    )
