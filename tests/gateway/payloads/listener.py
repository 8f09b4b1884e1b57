"""A decoder that takes Python values, and checks the contract on all that it gives."""

import json
import math

from foglasso_gateway.payloads import Decoder, Offline, Rule
from tests.gateway.payloads.contract import NOW, check_events

FAILED = "failed"


class Listener:
    def __init__(self, *rules, **options):
        self.decoder = Decoder([Rule(**rule) for rule in rules], **options)
        self.skipped = self.decoder.skipped

    def events(self, topic, payload, retained=False, now=NOW):
        if not isinstance(payload, str | bytes):
            payload = json.dumps(payload)
        if isinstance(payload, str):
            payload = payload.encode()
        events = list(self.decoder.decode(topic, payload, retained, now))
        check_events(events, self.decoder)
        return events

    def samples(self, *message, **options):
        """A stamp and the values by name, for each sample. NaN is FAILED, so that it compares."""
        return [
            (e[0], {n: FAILED if math.isnan(v) else v for n, v in zip(e[1], e[2], strict=True)})
            for e in self.events(*message, **options)
            if not isinstance(e, Offline)
        ]

    def values(self, *message, **options):
        samples = self.samples(*message, **options)
        return {name: value for _, values in samples for name, value in values.items()}

    def stamp(self, *message, **options):
        [(stamp, _)] = self.samples(*message, **options)
        return stamp
