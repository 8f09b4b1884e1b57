"""From MQTT messages to named readings, whatever the device, with no I/O."""

from .decoder import Decoder
from .devices import device_of
from .events import Offline, Sample, last_values
from .rules import Rule

__all__ = ["Decoder", "Offline", "Rule", "Sample", "device_of", "last_values"]
