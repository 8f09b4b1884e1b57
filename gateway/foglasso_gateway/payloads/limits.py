"""How much one message may ask of a gateway, and how much the decoder remembers."""

# Mosquitto 2.1 passes no larger packet by default.
MAX_PAYLOAD_BYTES = 2_000_000
# Of objects and arrays. The deepest vendor payload has about six levels.
MAX_DEPTH = 16
# Of one message, which holds up the others while it is decoded. Ten rows of 5,000 columns fit.
MAX_FIELDS = 60_000
# Of a topic or a channel's name. Names are kept in memory and sent over the uplink.
MAX_NAME_CHARS = 512

# Topics, shapes and names take about this much at most, then they are all learnt afresh.
# It holds 20,000 JSON topics.
MAX_CACHE_BYTES = 48_000_000
# Shapes of JSON that are tried in turn, for one topic and one set of top-level keys.
MAX_SHAPES = 32
# Sparkplug metrics, counters' last values, and topics known to be shared. The oldest go first.
MAX_REMEMBERED = 60_000
