"""A password can be given in several ways, and comes back in none. Each begins `s3cret`."""

import pytest

from foglasso.errors import BrokerError, InputError
from foglasso_simulator.broker import free_port
from tests.brokers import LOOPBACK, Client, wait_for
from tests.security.uplink import password

URL = f"mqtt://east:s3cret@{LOOPBACK}:{free_port()}"


def give(way, secret, uplink):
    """The flags and the environment of a gateway that is given its password in this way."""
    file, user = uplink.directory / "given", ["--uplink", uplink.url, "--uplink-username", "east"]
    if way == "environment":
        return user, {"FOGLASSO_UPLINK_PASSWORD": secret}
    if way == "file":
        file.write_text(f"{secret}\n")
        return [*user, "--uplink-password-file", file], {}
    if way == "config":
        file.write_text(f'uplink-password = "{secret}"')
        return [*user, "--config", file], {}
    return ["--uplink", uplink.url_for("east", secret)], {}


@pytest.mark.parametrize("way", ["environment", "file", "config", "url"])
def test_a_password_logs_in_and_is_not_in_logs_status_or_state(way, uplink, cli, tmp_path):
    flags, env = give(way, password("east"), uplink)
    # Its sensors' broker refuses it, so that its status has a problem to tell of.
    sensors = ["--sensors", uplink.url_for("west", "s3cret-wrong"), "--sensors-ca", uplink.ca]
    gateway = cli.start(
        "gateway", "--name", "east", "--uplink-ca", uplink.ca, *flags, *sensors, env=env
    )
    with uplink.client("operator", "#") as operator:
        status = operator.expect("foglasso/status/east", lambda status: status.get("problem"))
    gateway.terminate()
    assert gateway.wait(30) == 0
    assert "check the user name and password" in status["problem"]
    assert "check the user name and password" in gateway.log()
    state = list((tmp_path / "state").rglob("*"))
    saved = [path.read_bytes() for path in state if path.is_file()]
    assert saved
    assert "s3cret" not in f"{status} {gateway.log()} {state} {saved}"


def test_a_wrong_password_ends_a_command_with_one_line(uplink, cli):
    url = uplink.url_for("operator", "s3cret-wrong")
    done = cli("channels", "--broker", url, "--broker-ca", uplink.ca)
    assert done.returncode == 1
    assert done.stderr == (
        f"foglasso: {uplink.url} refused the connection: Not authorized; "
        "check the user name and password\n"
    )


def test_a_service_logs_a_wrong_password_and_stays_up(uplink, cli):
    flags = ["--broker", uplink.url_for("coordinator", "s3cret-wrong"), "--broker-ca", uplink.ca]
    coordinator = cli.start("coordinator", *flags, "--target", "t")
    wait_for(lambda: "check the user name and password" in coordinator.log())
    assert coordinator.poll() is None
    assert "s3cret" not in coordinator.log()


def test_nobody_gets_in_without_logging_in(uplink):
    with pytest.raises(BrokerError, match="Not authorized"):
        Client({"url": uplink.url, "ca": uplink.ca}).__enter__()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["channels", URL], "unexpected extra argument"),
        ([URL], "No such command"),
        (["channels", "--config", URL], "cannot read"),
        (["channels", "--broker", URL.replace("mqtt:", "http:")], "expected a URL"),
        (["channels", "--broker", f"mqtt://{LOOPBACK}:s3cret"], "expected a URL"),
        (["channels", "--broker", URL, "--broker-password-file", "s3cret"], "password-file"),
        (["channels", "--broker", URL.replace(LOOPBACK, "a..b")], "not a host name"),
    ],
)
def test_a_mistake_on_the_command_line_does_not_echo_it(arguments, cause, cli):
    done = cli(*arguments)
    assert done.returncode
    assert cause in done.stderr
    assert "s3cret" not in done.stdout + done.stderr


@pytest.mark.parametrize("line", ["broker-password = s3cret", 'broker-password = ["s3cret"]'])
def test_a_mistake_in_a_config_file_does_not_echo_it(line, cli, tmp_path):
    (tmp_path / "bad.toml").write_text(line)
    done = cli("channels", "--broker", URL, "--config", tmp_path / "bad.toml")
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "s3cret" not in done.stdout + done.stderr


def test_a_password_file_that_is_not_text_is_not_quoted(tmp_path):
    (tmp_path / "latin").write_bytes(b"s3cr\xe9t")
    with pytest.raises(InputError, match=r"latin is not UTF-8 text$"):
        Client({"url": URL, "password_file": tmp_path / "latin"})


def test_help_shows_nothing_from_the_environment(cli):
    done = cli(
        "gateway", "--help", env={"FOGLASSO_UPLINK": URL, "FOGLASSO_UPLINK_PASSWORD": "s3cret"}
    )
    assert "--uplink-password-file" in done.stdout
    assert "s3cret" not in done.stdout + done.stderr
