"""Carry the rounds' requests to shards that answer at once, as those in this process do."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from foglasso.rounds.protocol import Reply, Request
from foglasso.rounds.search import Rounds, T
from foglasso.rounds.shard import Shard

Carrier: TypeAlias = Callable[[dict[str, Request]], dict[str, Reply]]


def drive(rounds: Rounds[T], carry: Carrier) -> T:
    """Run the rounds to their end. `carry` makes one round trip."""
    try:
        requests = next(rounds)
        while True:
            requests = rounds.send(carry(requests))
    except StopIteration as stop:
        outcome: T = stop.value
        return outcome


def in_turn(shards: Mapping[str, Shard]) -> Carrier:
    """A carrier that asks each shard in turn, in this process."""
    return lambda requests: {name: shards[name].answer(asked) for name, asked in requests.items()}
