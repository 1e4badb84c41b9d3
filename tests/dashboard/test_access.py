"""Who gets in, and what gets out. Every server here listens on loopback, and can reach nothing else."""

import http.client
import os
import shutil
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import streamlit as st
from click.testing import CliRunner
from playwright.sync_api import expect

from dashboard.access.sign_in import SignIn
from dashboard.cli import main
from tests import browser
from tests.dashboard.provider import provider
from tests.helpers import SAMPLES

expect.set_options(timeout=90_000)
SIGN_IN = """
url = "{url}"
server_metadata_url = "{provider}/.well-known/openid-configuration"
client_id = "faregate"
client_secret = "hush-hush"
allowed_users = ["Planner@example.org", "kiosk@example.org"]
"""
TEAM = SIGN_IN.format(url="https://faregate.example.org", provider="https://id.example.org")
CARELESS_SETTINGS = """
browser.gatherUsageStats = true
[server]
address = "0.0.0.0"
enableCORS = false
enableXsrfProtection = false
enableAgentApi = true
corsAllowedOrigins = ["http://elsewhere.test"]
trustedUserHeaders = { X-Email = "email" }
"""
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


@contextmanager
def dashboard(folder, *options, port=None):
    """Run by a user whose home, folder and variables all ask Streamlit to be as open as it can."""
    for place in (folder / "user", folder / "desk"):
        (place / ".streamlit").mkdir(parents=True)
        (place / ".streamlit" / "config.toml").write_text(CARELESS_SETTINGS)
    variables = dict.fromkeys(["HOME", "USERPROFILE"], str(folder / "user")) | {"FAREGATE_HOME": str(folder / "served")}
    variables |= {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0", "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true"}
    port, outside = port or browser.free_port(), folder / "outside.log"
    command = [sys.executable, "-P", Path(__file__).with_name("watched_server.py"), outside]
    command += ["--port", str(port), "--no-browser", *options]
    with browser.serving(command, port, cwd=folder / "desk", env=os.environ | variables) as running:
        yield running
    assert not outside.exists(), outside.read_text()


def status(address, path, **headers):
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=90)
    connection.request("GET", path, headers=headers | (UPGRADE if path.endswith("stream") else {}))
    code = connection.getresponse().status
    connection.close()
    return code


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    with dashboard(tmp_path_factory.mktemp("private")) as running:
        yield running


@pytest.fixture
def never_started(monkeypatch):
    """The apps that would have run, each with its settings. Nothing is bound."""
    started = []
    monkeypatch.setattr(st.App, "run", lambda app, config: started.append((app, config)))
    monkeypatch.setattr("dashboard.server._warm_up", lambda: None)
    monkeypatch.setenv("FAREGATE_BASE_MAP", "on")
    return started


def test_it_listens_on_loopback_alone_whatever_the_users_own_settings(private):
    process, address = private
    listening = [one.laddr.ip for one in psutil.Process(process.pid).net_connections() if one.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert status(address, "/", Host="localhost:9999") == 200
    assert status(address, "/_stcore/stream", Origin=address) == 101


@pytest.mark.parametrize("path", ["/", "/_stcore/stream", "/_stcore/metrics", "/media/any.csv"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test"},
        {"Host": "127.0.0.1.elsewhere.test", "Origin": "http://127.0.0.1.elsewhere.test"},
        {"Host": ""},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_gets_nothing(private, path, headers):
    assert status(private[1], path, **headers) == 403


def test_a_browser_sends_no_telemetry_and_is_told_to_fetch_only_the_base_map(private, chromium):
    page = browser.new_page(chromium, outside := [])
    policy = page.goto(f"{private[1]}/runs").headers["content-security-policy"]
    expect(page.get_by_role("heading").first).to_be_visible()
    browser.settle(page)
    page.context.close()
    assert outside == []
    assert {word.split(".", 1)[1].strip(";") for word in policy.split() if "//" in word} == {
        "cartocdn.com",
        "basemaps.cartocdn.com",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="it stands in for xdg-open")
def test_it_opens_a_browser_tab_at_its_own_address(tmp_path, save):
    save(f"#!/bin/sh\necho $1 > '{tmp_path}/opened'", "xdg-open").chmod(0o700)
    command = [shutil.which("faregate"), "--port", str(port := browser.free_port())]
    with browser.serving(command, port, env=os.environ | {"PATH": str(tmp_path)}) as (_, address):
        assert status(address, "/") == 200
        for _ in range(600):
            if (tmp_path / "opened").exists() and (tmp_path / "opened").read_text():
                break
            time.sleep(0.1)
    assert (tmp_path / "opened").read_text() == f"{address}\n"


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "192.0.2.1", "faregate.example.org"])
def test_another_address_needs_sign_in(never_started, save, address):
    refused = CliRunner().invoke(main, ["--address", address])
    assert (refused.exit_code, never_started) == (1, [])
    assert "Add --sign-in FILE" in refused.stderr
    assert CliRunner().invoke(main, ["--address", address, "--sign-in", save(TEAM, "team.toml")]).exit_code == 0
    assert never_started[0][1]["server.address"] == address


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["Planner@example.org", "kiosk@example.org"]', "[]", "allowed_users: "),
        ("allowed_users", "users", "allowed_users: Field required"),
        ("Planner@", "*@", "whole e-mail address"),
        ("Planner@", "@", "whole e-mail address"),
        ("https://faregate", "http://faregate", "url: it should start with https://"),
        ("https://id", "http://id", "server_metadata_url: it should start with https://"),
        ("faregate.example.org", "example.org/faregate", "a host with no path"),
        ('"hush-hush"', "hush-hush", "not TOML"),
        ('"hush-hush"', '["hush-hush"]', "client_secret: "),
    ],
)
def test_a_faulty_sign_in_file_starts_nothing_and_keeps_its_secret(never_started, save, old, new, message):
    result = CliRunner().invoke(main, ["--sign-in", save(TEAM.replace(old, new), "team.toml")])
    assert (result.exit_code, never_started) == (1, [])
    assert message in result.stderr
    assert "hush" not in result.output


@pytest.mark.parametrize(
    ("claims", "is_admitted"),
    [
        ({"email": "planner@EXAMPLE.org"}, True),
        ({"email_verified": True}, True),
        ({"email_verified": "true"}, True),
        ({"email_verified": False}, False),
        ({"email_verified": "false"}, False),
        ({"email_verified": None}, False),
        ({"is_logged_in": False}, False),
        ({"email": None}, False),
        ({"email": "planner@example.org.test"}, False),
        ({"email": "\N{KELVIN SIGN}iosk@example.org"}, False),
    ],
)
def test_only_a_listed_and_verified_address_is_admitted(save, claims, is_admitted):
    signed_in = {"is_logged_in": True, "email": "kiosk@example.org"}
    assert SignIn.read(save(TEAM, "team.toml")).admits(signed_in | claims) == is_admitted


def test_behind_a_proxy_it_answers_under_its_public_name(tmp_path, save):
    public = "https://faregate.example.org"
    with dashboard(tmp_path, "--sign-in", save(TEAM, "team.toml")) as (_, address):
        assert status(address, "/", Host="faregate.example.org") == 200
        assert status(address, "/_stcore/stream", Host="faregate.example.org", Origin=public) == 101
        assert status(address, "/_stcore/stream", Origin=public) == 101  # A proxy may put its own Host.
        assert status(address, "/_stcore/stream", Origin="https://example.org") == 403
        assert status(address, "/", Host="example.org") == 403
        for path in ("/_stcore/metrics", "/_stcore/upload_file/a/b", "/_stcore/agent/openapi.json", "/media/a.csv"):
            assert status(address, path) == 403


def test_a_listed_user_gets_in_and_no_one_else(tmp_path, save, chromium):
    def sign_in(page, user):
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name=user).click()

    users = {
        "planner": {"email": "planner@example.org", "email_verified": True},
        "stranger": {"email": "stranger@example.org", "email_verified": True},
        "unverified": {"email": "kiosk@example.org", "email_verified": False},
    }
    port = browser.free_port()
    with provider(users) as issuer:
        settings = SIGN_IN.format(url=f"http://127.0.0.1:{port}", provider=issuer)
        with dashboard(tmp_path, "--sign-in", save(settings, "team.toml"), port=port) as (_, address):
            visitor = browser.new_page(chromium, extra_http_headers={"X-Email": "planner@example.org"})
            visitor.goto(f"{address}/data?dataset=demo")
            expect(visitor.get_by_role("button", name="Sign in")).to_be_visible()
            assert not (tmp_path / "served").exists()  # The workspace was never opened.

            planner = browser.new_page(chromium)
            planner.goto(address)
            sign_in(planner, "planner")
            planner.get_by_role("link", name="Load your own data").click()
            browser.settle(planner)
            with planner.expect_download() as download:
                planner.get_by_test_id("stDownloadButton").get_by_role("button", name="Table").first.click()
            link = download.value.url
            assert planner.request.get(link).body() == download.value.path().read_bytes() != b""
            assert visitor.request.get(link).status == 403

            for user in ("stranger", "unverified"):
                sign_in(visitor, user)
                expect(visitor.get_by_text("That address is not on")).to_be_visible()
                expect(visitor.get_by_role("combobox")).to_have_count(0)
                assert visitor.request.get(link).status == 403
                visitor.context.clear_cookies()
                visitor.goto(address)

            planner.locator("input[type=file]").first.set_input_files(SAMPLES / "simulated-counts.csv")
            expect(planner.get_by_text("Ready to store")).to_be_visible()
            browser.settle(planner)
            planner.get_by_role("button", name="Sign out").click()
            expect(planner.get_by_role("button", name="Sign in")).to_be_visible()
            assert planner.request.get(link).status == 403
