"""Virtual fleets whose coordinator is served over real HTTP, and ways to read what is served."""

import contextlib
import http.client
import json
import re
import threading
from urllib.parse import urlsplit

import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from foglasso.monitor.server import serving
from foglasso.monitor.settings import LOOPBACK, Address
from foglasso_coordinator.home_assistant import HomeAssistant
from foglasso_coordinator.web.journal import Journal
from foglasso_coordinator.web.routes import routes
from foglasso_simulator.virtual.fleet import COORDINATOR, VirtualFleet
from tests.brokers import wait_for
from tests.fleets import Rig

# Markup for a browser, a terminal, a spreadsheet and Prometheus.
AWKWARD = ["<script>window.ran=1</script>", "<img src=x onerror=ran=1>", "[red]", "=1+1", 'é"\\{}']


class Watched(VirtualFleet):
    def __init__(self, *arguments, **settings):
        self.lock = threading.Lock()
        super().__init__(*arguments, **settings)

    @property
    def coordinator(self):
        return self.journal.coordinator

    def start(self, key, **options):
        super().start(key, connect=False, **options)
        if key == COORDINATOR:
            node = coordinator = self.clients[key].node
            if self.settings.home_assistant:
                node = HomeAssistant(coordinator, self.settings.home_assistant_prefix)
            self.journal = self.clients[key].node = Journal(node, coordinator)
        self.mend(key)

    def run(self, *arguments):
        with self.lock:
            super().run(*arguments)

    def served(self, port=0):
        return serving(routes(self.journal, self.lock, self.network.now), Address(LOOPBACK, port))


class WatchedRig(Watched, Rig):
    pass


def awkward_fleet():
    """Its gateway, job, target and chosen channels all have names that look like markup."""
    gateway, job, target = "<b>[red]", "<i>é & ?%41", "<u>[red]target"
    fleet = Watched([gateway], period=1, window=40, flush=2, jobs={job: {"target": target, "k": 5}})
    fleet.run(0.5)
    for row in np.random.default_rng(0).normal(size=(50, len(AWKWARD))):
        fleet.hear(gateway, "t", json.dumps(dict(zip(AWKWARD, row, strict=True))).encode())
        fleet.hear(gateway, target, str(row.sum()).encode())
        fleet.run(1)
    return fleet, gateway, job, target


def fetch(url, method="GET", **headers):
    """The response, whatever its status, with its body as `text`."""
    parts = urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=20)) as connection:
        connection.request(method, url.split(parts.netloc)[1], headers=headers)
        response = connection.getresponse()
        response.text = response.read().decode()
    return response


def document(url):
    response = fetch(url)
    assert (response.status, response.headers["Content-Type"]) == (200, "application/json")
    return json.loads(response.text)


def scrape(url):
    """{(name less its prefix, label values in the order of the labels' names): value}"""
    families = text_string_to_metric_families(fetch(url + "metrics").text)
    return {
        (s.name.removeprefix("foglasso_"), *(s.labels[key] for key in sorted(s.labels))): s.value
        for family in families
        for s in family.samples
    }


def address_of(process):
    return wait_for(lambda: re.search(r"http://\S+/", process.log()), "an address in the log")[0]
