"""Who is believed, and what is said when someone is not."""

import socket
import ssl
import subprocess

import pytest

from foglasso.errors import BrokerError, InputError
from foglasso.settings import Broker
from foglasso.uplink import tls
from tests.brokers import LOOPBACK, Client, wait_for
from tests.security.uplink import certify


def connect(url, **credentials):
    with Client({"url": url, **credentials}):
        pass


def openssl(*arguments):
    subprocess.run(["openssl", *arguments], check=True, capture_output=True)


def test_a_private_ca_is_not_trusted_until_it_is_given(uplink):
    with pytest.raises(BrokerError, match=r"certificate of .* is not trusted.* CA is private"):
        connect(uplink.url_for("east"))
    connect(uplink.url_for("east"), ca=uplink.ca)


def test_the_systems_cas_are_trusted_unless_a_private_one_is_given(uplink, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(uplink.ca))
    connect(uplink.url_for("east"))
    certify(tmp_path / "other", "east")
    with pytest.raises(BrokerError, match="is not trusted"):
        connect(uplink.url_for("east"), ca=tmp_path / "other/ca.crt")


def test_a_certificate_for_another_host_is_refused(start_uplink):
    uplink = start_uplink(host="DNS:broker.example.org")
    with pytest.raises(BrokerError, match=f"not valid for '{LOOPBACK}'"):
        connect(uplink.url_for("east"), ca=uplink.ca)


def test_a_certificate_from_the_future_is_refused(uplink, tmp_path):
    """This is what a Pi sees when it has booted in the past."""
    (tmp_path / "index").touch()
    (tmp_path / "ca.cnf").write_text(
        f"[ca]\ndefault_ca = ca\ndatabase = {tmp_path}/index\nrand_serial = yes\n"
        "copy_extensions = copy\ndefault_md = sha256\npolicy = any\n[any]\ncommonName = supplied\n"
    )
    request = tmp_path / "broker.csr"
    host = ["-subj", "/CN=broker", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    openssl("req", "-new", "-key", tmp_path / "broker.key", *host, "-out", request)
    openssl(
        *("ca", "-batch", "-config", tmp_path / "ca.cnf", "-outdir", tmp_path, "-in", request),
        *("-cert", uplink.ca, "-keyfile", tmp_path / "ca.key", "-out", tmp_path / "broker.crt"),
        *("-startdate", "21000101000000Z", "-enddate", "21010101000000Z"),
    )
    uplink.stop()
    uplink.start()
    with pytest.raises(BrokerError, match="not yet valid"):
        connect(uplink.url_for("east"), ca=uplink.ca)


def test_the_scripts_certificates_pass_the_strict_checks_of_python_3_13(uplink):
    context = tls.context(Broker(url=uplink.url, ca=uplink.ca))
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    with context.wrap_socket(socket.socket(), server_hostname=LOOPBACK) as connection:
        connection.connect((LOOPBACK, uplink.port))
        assert connection.getpeercert()["subject"] == ((("commonName", "broker"),),)


def test_a_client_certificate_stands_for_its_user(start_uplink, tmp_path):
    uplink = start_uplink(client_certificates=True)
    cert, key = certify(tmp_path, "east")
    broker = {"url": uplink.url, "ca": uplink.ca, "cert": cert, "key": key}
    with Client(broker, "#") as east:
        east.send("foglasso/status/west", {"state": "offline"})
        east.send("foglasso/status/east", {"state": "offline"})
        east.expect("foglasso/status/east")
        assert not east.documents("foglasso/status/west")


def test_a_missing_or_foreign_client_certificate_is_named(start_uplink, tmp_path):
    uplink = start_uplink(client_certificates=True)
    with pytest.raises(BrokerError, match="client certificate"):
        connect(uplink.url, ca=uplink.ca)
    cert, key = certify(tmp_path / "other", "east")
    with pytest.raises(BrokerError, match="client certificate"):
        connect(uplink.url, ca=uplink.ca, cert=cert, key=key)


def test_files_that_cannot_be_used_are_named(uplink, tmp_path):
    cert, key = certify(tmp_path, "east")
    with pytest.raises(InputError, match=r"east\.key as a CA: it holds no PEM certificate"):
        connect(uplink.url, ca=key)
    with pytest.raises(InputError, match=r"east\.crt with .*broker\.key: .* key that belongs"):
        connect(uplink.url, cert=cert, key=tmp_path / "broker.key")
    locked = tmp_path / "locked.key"
    openssl("pkey", "-in", key, "-aes128", "-passout", "pass:phrase", "-out", locked)
    with pytest.raises(InputError, match=r"locked\.key is encrypted"):
        connect(uplink.url, cert=cert, key=locked)


def test_the_wrong_scheme_is_named_and_never_fallen_back_on(uplink, mosquitto):
    with pytest.raises(BrokerError, match="may want mqtts://"):
        connect(uplink.url.replace("mqtts:", "mqtt:"))
    with pytest.raises(BrokerError, match=r"no TLS with .* may want mqtt://"):
        connect(mosquitto.url.replace("mqtt:", "mqtts:"))


def test_certificates_are_refused_without_tls(uplink):
    with pytest.raises(ValueError, match="certificates need an mqtts:// URL"):
        connect(uplink.url.replace("mqtts:", "mqtt:"), ca=uplink.ca)


def test_a_service_logs_the_cause_and_stays_up(uplink, cli):
    coordinator = cli.start(
        "coordinator", "--broker", uplink.url_for("coordinator"), "--target", "t"
    )
    wait_for(lambda: "is not trusted" in coordinator.log())
    assert coordinator.poll() is None
