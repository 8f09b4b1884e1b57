"""Home Assistant's MQTT discovery, for each job's prediction and for the saving."""

import hashlib
import json
import re
from importlib.metadata import version

from foglasso.monitor.tap import Tap
from foglasso.uplink.node import Now, Publish
from foglasso.uplink.topics import COORDINATOR, PREDICTIONS, RESULTS
from foglasso_coordinator.coordinator import Coordinator

TRAFFIC = "traffic"  # a topic of its own, since a result may stand unpublished for days
EVERY = 60.0  # seconds between its messages


class HomeAssistant(Tap):
    def __init__(self, coordinator: Coordinator, discovery_prefix: str) -> None:
        super().__init__(coordinator)
        self._coordinator, self._topics = coordinator, coordinator.topics
        self._discovery_prefix = discovery_prefix
        self._traffic_at: float | None = None

    def connected(self, now: Now) -> list[Publish]:
        """Announce on each connection, since the broker may have lost what was retained."""
        self._traffic_at = None
        predictions = [
            self._announce(self._topics(PREDICTIONS, name), f"Predicted {job.wanted}", "predicted")
            for name, job in self._coordinator.jobs.items()
        ]
        saving = self._announce(self._topics(TRAFFIC), "Traffic saving", "saving", unit="x")
        return [*super().connected(now), *predictions, saving]

    def said(self, messages: list[Publish], now: Now) -> list[Publish]:
        return [*messages, *self._withdrawals(messages), *self._traffic(now)]

    def _withdrawals(self, messages: list[Publish]) -> list[Publish]:
        """The coordinator clears the result of a job that it no longer has."""
        cleared = [self._topics.split(m.topic) for m in messages if not m.payload]
        return [
            Publish(self._config_topic(self._topics(PREDICTIONS, name)), b"", retain=True)
            for kind, name in cleared
            if kind == RESULTS and name not in self._coordinator.jobs
        ]

    def _traffic(self, now: Now) -> list[Publish]:
        due = self._traffic_at is None or now.steady >= self._traffic_at + EVERY
        if not (due and self.online and any(j.standing for j in self._coordinator.jobs.values())):
            return []
        self._traffic_at = now.steady
        return [self._coordinator.traffic(now).to(self._topics(TRAFFIC), retain=True)]

    def _announce(self, topic: str, name: str, field: str, unit: str | None = None) -> Publish:
        prefix = self._topics.prefix
        config = {
            "name": name,
            "unique_id": _identifier(topic),
            "state_topic": topic,
            "value_template": "{{ value_json." + field + " }}",
            "state_class": "measurement",
            "availability_topic": self._topics(COORDINATOR),
            "availability_template": "{{ value_json.state }}",
            "device": {
                "identifiers": [_identifier(prefix)],
                "name": prefix,
                "model": "foglasso coordinator",
                "sw_version": version("foglasso"),
            },
        } | ({"unit_of_measurement": unit} if unit else {})
        return Publish(self._config_topic(topic), json.dumps(config).encode(), retain=True)

    def _config_topic(self, state_topic: str) -> str:
        return f"{self._discovery_prefix}/sensor/{_identifier(state_topic)}/config"


def _identifier(text: str) -> str:
    """Discovery allows only [a-zA-Z0-9_-]. The digest parts names that differ in nothing else."""
    digest = hashlib.sha256(text.encode()).hexdigest()[:8]
    return f"{re.sub(r'[^a-zA-Z0-9-]+', '_', text)[:64]}_{digest}"
