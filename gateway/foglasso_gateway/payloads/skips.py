"""The reasons for which a message or a field is not a reading."""

from collections import Counter

# Whole messages.
RETAINED = "retained"
OWN_TOPIC = "own topic"
COMMAND = "command"
DISCOVERY = "discovery"
HOUSEKEEPING = "housekeeping"
AVAILABILITY = "availability"
EMPTY = "empty"
BINARY = "binary"
MALFORMED = "malformed"
TOO_LARGE = "too large"
TOO_DEEP = "too deep"
TOO_MANY_FIELDS = "too many fields"

# Single fields, or messages that hold one value.
IGNORED = "ignored by rule"
ID_OR_TIME = "id or time"
TEXT = "text"
FAILED_READ = "failed read"
NAME_TOO_LONG = "name too long"
NO_BIRTH = "no birth seen"
NO_RATE = "no rate yet"

Tally = Counter[str]


class Skip(Exception):
    """Ends the decoding of a message. Its one argument is the reason."""
