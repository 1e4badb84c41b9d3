"""The sign-in file: where the team finds Faregate, who vouches for them, and who they are."""

import secrets
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, HttpUrl, SecretStr, ValidationError

from engine.data.errors import BadFile
from engine.data.record import Record

LOOPBACK = frozenset({"127.0.0.1", "::1", "localhost"})


def _encrypted(url: HttpUrl) -> HttpUrl:
    if url.scheme != "https" and urlsplit(str(url)).hostname not in LOOPBACK:
        raise ValueError("it should start with https://, or sign-ins could be read on their way")
    return url


def _whole_site(url: HttpUrl) -> HttpUrl:
    if url.path != "/" or url.query or url.fragment or url.username:
        raise ValueError("it should be a host with no path, such as https://faregate.example.org")
    return url


def _email(address: str) -> str:
    if "@" not in address[1:-1] or "*" in address:
        raise ValueError("it should list each user's whole e-mail address")
    return _in_lower_case(address.strip())


def _in_lower_case(address: str) -> str:
    """ASCII letters only: `str.lower` would also turn the Kelvin sign into a k."""
    return address.encode().lower().decode()


class SignIn(Record):
    url: Annotated[HttpUrl, AfterValidator(_encrypted), AfterValidator(_whole_site)]
    """What the team types into a browser."""
    server_metadata_url: Annotated[HttpUrl, AfterValidator(_encrypted)]
    client_id: str
    client_secret: SecretStr
    allowed_users: frozenset[Annotated[str, AfterValidator(_email)]] = Field(min_length=1)

    @classmethod
    def read(cls, path: Path) -> "SignIn":
        """No message quotes a value, since one of them is a secret."""
        try:
            return cls(**tomllib.loads(path.read_text("utf-8-sig")))
        except (tomllib.TOMLDecodeError, UnicodeError) as error:
            raise BadFile(path.name, f"it is not TOML in UTF-8: {error}.") from None
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}"
            raise BadFile(path.name, f"{problem}. The keys are {', '.join(cls.model_fields)}.") from None

    @property
    def origin(self) -> str:
        return str(self.url).rstrip("/")

    def admits(self, claims: Mapping[str, Any]) -> bool:
        """Some providers never say whether an address is verified, and some say it in text."""
        is_verified = claims.get("email_verified", True) in (True, "true")
        is_listed = _in_lower_case(str(claims.get("email"))) in self.allowed_users
        return claims.get("is_logged_in") is True and is_verified and is_listed

    def as_streamlit_secrets(self) -> dict[str, Any]:
        """The key that signs cookies is new each time and never stored, so a restart signs everyone out."""
        return {
            "auth": {
                "redirect_uri": f"{self.origin}/oauth2callback",
                "cookie_secret": secrets.token_urlsafe(48),
                "server_metadata_url": str(self.server_metadata_url),
                "client_id": self.client_id,
                "client_secret": self.client_secret.get_secret_value(),
            }
        }
