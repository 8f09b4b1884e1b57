"""The fields of Sparkplug B's payload that matter here, declared to the protobuf runtime."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from . import skips

_Field = descriptor_pb2.FieldDescriptorProto

# Names are declared as bytes, because runtimes differ on a string that is not UTF-8.
_MESSAGES: dict[str, dict[str, tuple[int, Any]]] = {
    "Payload": {"timestamp": (1, _Field.TYPE_UINT64), "metrics": (2, "Metric")},
    "Template": {"metrics": (2, "Metric"), "is_definition": (5, _Field.TYPE_BOOL)},
    "Metric": {
        "name": (1, _Field.TYPE_BYTES),
        "alias": (2, _Field.TYPE_UINT64),
        "timestamp": (3, _Field.TYPE_UINT64),
        "datatype": (4, _Field.TYPE_UINT32),
        "is_null": (7, _Field.TYPE_BOOL),
        "int_value": (10, _Field.TYPE_UINT32),
        "long_value": (11, _Field.TYPE_UINT64),
        "float_value": (12, _Field.TYPE_FLOAT),
        "double_value": (13, _Field.TYPE_DOUBLE),
        "boolean_value": (14, _Field.TYPE_BOOL),
        "template_value": (18, "Template"),
    },
}


def _classes() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="sparkplug_b.proto")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for key, (number, kind) in fields.items():
            label = _Field.LABEL_REPEATED if key == "metrics" else _Field.LABEL_OPTIONAL
            field = message.field.add(name=key, number=number, label=label)
            if isinstance(kind, str):
                field.type, field.type_name = _Field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = kind
            if key.endswith("_value"):
                field.oneof_index = 0
        if name == "Metric":
            message.oneof_decl.add(name="value")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    find = pool.FindMessageTypeByName
    return {name: message_factory.GetMessageClass(find(name)) for name in _MESSAGES}


# The inner classes are held too: an older runtime crashes once they have been collected.
_CLASSES = _classes()


def parse_payload(payload: bytes) -> Any:
    try:
        return _CLASSES["Payload"].FromString(payload)
    except (DecodeError, RecursionError):  # the runtime in pure Python recurses
        raise skips.Skip(skips.MALFORMED) from None
