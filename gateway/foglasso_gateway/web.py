"""What a gateway serves when it is given --http."""

import threading

import bottle
from prometheus_client.core import Metric

from foglasso.monitor.metrics import labelled, metric
from foglasso.monitor.server import application, holding
from foglasso.monitor.tap import Tap
from foglasso_gateway.gateway import Gateway


def routes(gateway: Gateway, uplink: Tap, lock: threading.Lock) -> bottle.Bottle:
    def problem() -> str | None:
        with holding(lock):
            return gateway.problem if uplink.online else "not connected to the uplink broker"

    def metrics() -> list[Metric]:
        with holding(lock):
            return _metrics(gateway, uplink)

    return application(problem, metrics)


def _metrics(gateway: Gateway, uplink: Tap) -> list[Metric]:
    site = gateway.site
    connected = {("sensors",): gateway.problem is None, ("uplink",): uplink.online}
    carried = {("sent",): uplink.sent_bytes, ("received",): uplink.received_bytes}
    skipped = {(reason,): count for reason, count in site.skips.counts.items()}
    waiting = site.outbox.end - site.outbox.first
    return [
        labelled("site_connected", "1 while the broker is connected.", ("broker",), connected),
        metric("site_channels", "Channels in the buffer.", len(site.buffer.slots)),
        metric("site_channel_capacity", "Channels that the buffer may hold.", site.buffer.capacity),
        metric("site_forwarded_channels", "Channels being forwarded.", len(site.plan.forward)),
        metric("site_messages_total", "Sensor messages heard.", site.mailbox.messages),
        metric("site_sensor_bytes_total", "MQTT bytes of those.", site.mailbox.bridged_bytes),
        labelled("site_uplink_bytes_total", "MQTT bytes on the uplink.", ("direction",), carried),
        labelled("site_skipped_total", "What was not used.", ("reason",), skipped),
        metric("site_outbox_batches", "Batches not yet acknowledged.", waiting),
        metric("site_skew_seconds", "How far our clock is ahead of the fleet's.", site.clock.skew),
    ]
