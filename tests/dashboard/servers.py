"""A dashboard that is kept on loopback, and nginx in front of it."""

import os
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from tests import browser
from tests.helpers import ROOT

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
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


@contextmanager
def nginx(folder, port, upstream):
    """With the block that the manual gives, and otherwise nginx's defaults."""
    [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "deployment.md").read_text("utf-8"), re.DOTALL)
    block = block.replace("http://127.0.0.1:8501", upstream)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ access_log off; {temporary} server {{ listen 127.0.0.1:{port}; {block} }} }}"
    )
    with browser.serving([NGINX, "-p", folder, "-c", folder / "nginx.conf"], port) as (_, address):
        yield address
