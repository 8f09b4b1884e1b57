"""How much one message may ask of a gateway, and how much the decoder remembers."""

# Mosquitto 2.1 passes no larger packet by default.
MAX_PAYLOAD_BYTES = 2_000_000
# The deepest vendor payload has about six levels.
MAX_DEPTH = 16
# Of one record: a row of the widest public sensor tables fits.
MAX_FIELDS = 25_000
# Of one message, which is decoded on the network thread.
MAX_RECORDS = 25_000
# Of a topic or a channel's name. Names are kept in memory and sent over the uplink.
MAX_NAME_CHARS = 512
# Each cache holds about this many names, then starts afresh.
MAX_CACHED_NAMES = 100_000
# Shapes that are remembered for one topic and set of top-level keys, and tried in turn.
MAX_SHAPES = 16
