"""Prometheus metrics, read from the node when they are scraped."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

Key = TypeVar("Key", bound=tuple[str, ...])  # a value for each label


def metric(name: str, text: str, value: float) -> Metric:
    return labelled(name, text, (), {(): value})


def labelled(
    name: str, text: str, labels: tuple[str, ...], values: Mapping[Key, float | None]
) -> Metric:
    """A counter if the name ends in `_total`, and else a gauge. None gives no sample."""
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"foglasso_{name}", text, labels=labels)
    for key, value in values.items():
        if value is not None:
            family.add_metric(key, value)
    return family


@dataclass(frozen=True)
class _Scrape(Collector):
    read: Callable[[], Iterable[Metric]]

    def collect(self) -> Iterable[Metric]:
        return self.read()


def registry(read: Callable[[], Iterable[Metric]]) -> CollectorRegistry:
    """What `read` gives, and the process's memory and CPU time."""
    made = CollectorRegistry()
    made.register(_Scrape(read))
    ProcessCollector(registry=made)
    return made
