"""The floor for ingest: a paho subscriber that only calls json.loads. Run as a script."""

import json
import sys

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

client = Client(CallbackAPIVersion.VERSION2)
client.on_connect = lambda *_: client.subscribe("plant/#")
client.on_subscribe = lambda *_: client.publish("bare/ready", '{"ready": true}', retain=True)
client.on_message = lambda _client, _data, message: json.loads(message.payload)
client.connect("127.0.0.1", int(sys.argv[1]))
client.loop_forever()
