"""Mosquitto with the settings and the ACL in deploy/, and certificates from the script there."""

import re
import subprocess
from pathlib import Path
from urllib.parse import quote

from tests.brokers import LOOPBACK, Client, Mosquitto

DEPLOY = Path(__file__).parents[2] / "deploy"
USERS = ("east", "west", "coordinator", "operator", "consumer", "homeassistant")


def password(user):
    return f"s3cret@/#-{user}"


def certify(directory, name, *hosts):
    """A certificate and its key, from the CA in the directory."""
    directory.mkdir(exist_ok=True)
    script = DEPLOY / "certificate.sh"
    subprocess.run([script, name, *hosts], cwd=directory, check=True, capture_output=True)
    return directory / f"{name}.crt", directory / f"{name}.key"


class Uplink(Mosquitto):
    def __init__(self, directory, *, host=f"IP:{LOOPBACK}", client_certificates=False, more_acl=""):
        self.directory, self.ca = directory, directory / "ca.crt"
        certify(directory, "broker", host)
        (directory / "acl").write_text((DEPLOY / "mosquitto/acl").read_text() + more_acl)
        passwords = directory / "passwords"
        passwords.write_text("".join(f"{user}:{password(user)}\n" for user in USERS))
        subprocess.run(["mosquitto_passwd", "-U", passwords], check=True, capture_output=True)

        config = (DEPLOY / "mosquitto/uplink.conf").read_text()
        config = config.replace("/etc/mosquitto/foglasso", str(directory))
        config = config.replace("listener 8883", "")  # ours is on loopback
        if client_certificates:
            config = re.sub(r"^#(?=\w)", "", config, flags=re.MULTILINE)
        super().__init__(directory, config)
        self.url = f"mqtts://{LOOPBACK}:{self.port}"

    def url_for(self, user, secret=None):
        return self.url.replace("//", f"//{user}:{quote(secret or password(user), safe='')}@")

    def flags(self, user, flag="--broker"):
        return [flag, self.url_for(user), f"{flag}-ca", self.ca]

    def client(self, user, *subscriptions):
        return Client({"url": self.url_for(user), "ca": self.ca}, *subscriptions)
