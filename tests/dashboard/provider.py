"""An OpenID Connect provider on loopback, with just the authorization code flow. Its users are buttons."""

import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


@contextmanager
def provider(users):
    """Yields its address. `users` are claims by subject."""
    key, tokens = RSAKey.generate_key(auto_kid=True), {}

    class Endpoints(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/.well-known/openid-configuration":
                paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
                self.reply(json.dumps({"issuer": address} | {name: f"{address}/{to}" for name, to in paths.items()}))
            elif self.path == "/keys":
                self.reply(json.dumps({"keys": [key.as_dict(private=False)]}))
            else:
                buttons = "".join(f"<button name=sub value={user}>{user}</button>" for user in users)
                self.reply(f"<form method=post>{buttons}</form>", headers={"Content-Type": "text/html"})

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            if self.path == "/token":
                self.reply(
                    json.dumps({"token_type": "Bearer", "access_token": "-", "id_token": tokens.pop(form["code"])})
                )
                return
            asked, code, now = dict(parse_qsl(urlsplit(self.path).query)), secrets.token_hex(), int(time.time())
            claims = {"iss": address, "aud": asked["client_id"], "nonce": asked["nonce"], "iat": now, "exp": now + 600}
            tokens[code] = jwt.encode({"alg": "RS256", "kid": key.kid}, claims | form | users[form["sub"]], key)
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            self.reply("", 303, {"Location": back})

        def reply(self, text, status=200, headers=None):
            self.send_response(status)
            for name, value in (headers or {"Content-Type": "application/json"}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoints) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield address
        finally:
            server.shutdown()
