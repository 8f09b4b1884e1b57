"""A fleet on a virtual clock and a virtual broker: long runs and faults, quickly and repeatably."""

from foglasso_simulator.virtual.fleet import VirtualFleet
from foglasso_simulator.virtual.network import Weather

__all__ = ["VirtualFleet", "Weather"]
