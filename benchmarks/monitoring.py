"""What --http costs: a coordinator's time for each request, and a gateway's memory."""

import contextlib
import resource
import tempfile
import time
import timeit
from pathlib import Path

from foglasso.text import size
from foglasso.uplink.documents import GatewayStatus
from foglasso_coordinator.web.snapshot import take
from foglasso_simulator.broker import embedded_broker
from tests.brokers import Commands, wait_for
from tests.watched import WatchedRig, address_of, fetch


def best_ms(work) -> str:
    return f"{1000 * min(timeit.repeat(work, timer=time.process_time, number=1, repeat=7)):.2f} ms"


def requests(rig: WatchedRig, gateways: int) -> None:
    """The fleet is made up to this size with statuses alone."""
    status = GatewayStatus(state="online", boot=1, channels=250, skipped={"not a number": 3})
    for i in range(len(rig.coordinator.fleet), gateways):
        rig.journal.receive(status.to(rig.topics("status", f"g{i}")), rig.network.now())
    figures = [f"under the lock {best_ms(lambda: take(rig.journal, rig.network.now()))}"]
    with rig.served() as url:
        for path in ("overview", "metrics"):
            took = best_ms(lambda path=path: fetch(url + path))
            figures.append(f"/{path} {took}, {size(len(fetch(url + path).text))}")
    print(f"{gateways:,} gateways:", "; ".join(figures))


def gateway_memory(broker: str, *flags: str) -> str:
    with tempfile.TemporaryDirectory() as state, contextlib.closing(Commands(Path(state))) as cli:
        gateway = cli.start(
            "gateway", "--name", "a", "--sensors", broker, "--uplink", broker, *flags
        )
        wait_for(lambda: "connected to" in gateway.log())
        if flags:
            fetch(address_of(gateway) + "metrics")
        pages = Path(f"/proc/{gateway.pid}/statm").read_text().split()[1]
        gateway.terminate()
        gateway.wait()
    return size(int(pages) * resource.getpagesize())


def main() -> None:
    rig = WatchedRig(k=20)
    rig.sense(450)
    for gateways in (100, 1000, 10_000):
        requests(rig, gateways)
    with embedded_broker() as broker, contextlib.redirect_stdout(None):
        without, served = gateway_memory(broker), gateway_memory(broker, "--http", "0")
    print(f"An idle gateway's resident memory: {without}, and {served} with --http")


if __name__ == "__main__":
    main()
