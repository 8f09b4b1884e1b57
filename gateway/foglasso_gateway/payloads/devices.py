"""Which device a channel belongs to."""


def device_of(channel: str) -> str:
    """The physical device that a channel's name belongs to."""
    topic, colon, _ = channel.partition(":")
    return topic if colon else topic.rpartition("/")[0] or topic
