from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import Error

from tests import browser


def test_the_tests_browser_reaches_no_address_but_its_own(chromium, tmp_path):
    """The second server is on loopback too, so that a failure of this test would send nothing anywhere."""
    page, reached = browser.new_page(chromium), []
    for host in ("127.0.0.1", "127.0.0.2"):
        try:
            server = ThreadingHTTPServer((host, 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
        except OSError:
            pytest.skip("this system has one loopback address")
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            page.goto(f"http://{host}:{server.server_port}/")
            reached.append(host)
        except Error as error:
            assert "ERR_NAME_NOT_RESOLVED" in error.message
        server.shutdown()
        server.server_close()
    page.context.close()
    assert reached == ["127.0.0.1"]
