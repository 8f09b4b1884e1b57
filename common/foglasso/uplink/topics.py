"""Every topic, in one place. Only checked names go into a topic, never a channel's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topics:
    prefix: str = "foglasso"

    def __call__(self, *levels: str) -> str:
        return "/".join((self.prefix, *levels))

    def split(self, topic: str) -> tuple[str, str]:
        """A topic's kind, and the name that follows it."""
        ours = topic.startswith(f"{self.prefix}/")
        kind, _, name = topic[len(self.prefix) + 1 if ours else len(topic) :].partition("/")
        return kind, name


# Followed by a gateway's name. `up` and `down` carry the binary messages, and are short
# because a topic is paid for in every message.
STATUS, UP, DOWN, LIST, CHANNELS = "status", "up", "down", "list", "channels"
# Followed by a job's name.
RESULTS, PREDICTIONS = "results", "predictions"
# Followed by the id of a request.
REPLIES = "replies"
# Followed by nothing.
READINGS, GAPS, COORDINATOR, RESELECT = "readings", "gaps", "coordinator", "reselect"
