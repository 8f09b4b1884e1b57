"""A real table, cut into devices so that it can stand in for a plant."""

from typing import TYPE_CHECKING

import numpy as np

from foglasso.errors import InputError
from foglasso_simulator.plant import Device, Floats

if TYPE_CHECKING:
    from foglasso.tables import Table

WIDEST = 500  # columns in one message


class Replay:
    """Columns are dealt to the sites in runs, with the target first. Rows come in file order."""

    def __init__(self, table: "Table", sites: int) -> None:
        names, self._values = list(table.names), table.values
        if table.target is not None and table.target_name is not None:
            if table.target.dtype != float:
                raise InputError(
                    f"the target {table.target_name} is text, and sensors send numbers"
                )
            names.insert(0, table.target_name)
            self._values = np.column_stack([table.target, table.values])
        if len(names) < sites:
            raise InputError(f"{len(names)} columns cannot be spread over {sites} gateways")
        self.sites = [f"site-{i + 1}" for i in range(sites)]
        edges = [len(names) * i // sites for i in range(sites + 1)]
        self.devices = []
        for site, first, end in zip(self.sites, edges, edges[1:], strict=False):
            for at in range(first, end, WIDEST):
                columns = slice(at, min(at + WIDEST, end))
                self.devices.append(Device(site, f"{site}/replay", tuple(names[columns]), columns))
        self.channels = [f"{d.topic}:{field}" for d in self.devices for field in d.fields]
        self.target = self.channels[0]
        self.length = len(self._values)
        self._next = 0

    def rows(self, n: int) -> Floats:
        """The next `n` rows, or as many as are left."""
        self._next += n
        return self._values[self._next - n : self._next]
