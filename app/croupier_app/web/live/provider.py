"""Signs someone in at the school's OpenID Connect provider, by the code flow with PKCE."""

import hmac
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.requests_client import OAuth2Session
from starlette.exceptions import HTTPException

from croupier.text import printable
from croupier_tournaments.competition.accounts.credentials import Account
from croupier_tournaments.competition.accounts.teams import hashed
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.provider_section import ProviderSection

_GOOGLE = "https://accounts.google.com"
_TIMEOUT_SECONDS = 10
_LEEWAY_SECONDS = 60
"""How far the provider's clock may differ from this machine's."""


class _Client(OAuth2Mixin[Any], OpenIDMixin, BaseApp[Any]):
    client_cls = OAuth2Session


class Provider:
    """A client of the provider. Its methods block on the network.

    The host stores nothing during a sign-in: an `attempt` is a random secret in the browser's
    cookie, and the state, the nonce and the PKCE verifier are all derived from it.
    """

    def __init__(self, settings: ProviderSection) -> None:
        self._settings = settings
        self._client = _Client(
            FrameworkIntegration("provider"),
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.scopes])),
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_SECONDS,
            },
        )

    def address(self, attempt: str, back: str, choose: bool) -> str:
        """The provider's sign-in URL, from which the browser returns to `back`. With `choose`, the
        provider asks which account to use, even if the user is signed in there already."""
        proofs = {name: _proof(attempt, name) for name in ("state", "nonce", "code_verifier")}
        with self._asking():
            if choose:
                proofs["prompt"] = "select_account" if self._settings.issuer == _GOOGLE else "login"
            return str(self._client.create_authorization_url(back, **proofs)["url"])

    def account(self, attempt: str, back: str, answer: Mapping[str, str]) -> Account:
        """Checks `answer`, the query of the provider's callback, and returns the user's account."""
        state = answer.get("state", "").encode(errors="replace")
        if not (attempt and hmac.compare_digest(state, _proof(attempt, "state").encode())):
            raise NotAllowedError("That sign-in was begun elsewhere, or too long ago. Try again.")
        if "error" in answer or "code" not in answer:
            why = printable(answer.get("error", "no code"))[:100]
            raise NotAllowedError(f"Your school did not sign you in ({why}).")
        client, settings = self._client, self._settings
        with self._asking():
            issuer = client.load_server_metadata()["issuer"]
            verifier = _proof(attempt, "code_verifier")
            token = client.fetch_access_token(back, code=answer["code"], code_verifier=verifier)
            # Google's tokens may spell its issuer without the scheme.
            issuers = [issuer, *["accounts.google.com"] * (issuer == _GOOGLE)]
            claims = client.parse_id_token(
                token,
                _proof(attempt, "nonce"),
                {"iss": {"values": issuers}},
                leeway=_LEEWAY_SECONDS,
            )
            if not claims:
                raise ValueError("it sent no ID token")
            subject, token["userinfo"] = str(claims["sub"]), claims
            # A provider may keep the claim out of the ID token, and give it only on request.
            if settings.claim not in claims and "userinfo_endpoint" in client.server_metadata:
                claims = client.userinfo(token=token)
        return Account(issuer, subject, vouched_for(issuer, claims, settings.claim))

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """Turns a failed exchange with the provider into an error for the visitor, and logs the
        full reason for the organiser, who must fix it."""
        try:
            yield
        except (AuthlibBaseError, OSError, ValueError, KeyError, RuntimeError) as error:
            log = logging.getLogger(__name__)
            log.warning("Sign-in at %s: %s", self._settings.issuer, printable(str(error)))
            if isinstance(error, AuthlibBaseError):
                raise NotAllowedError(
                    f"Your school's answer was refused ({error.description or error.error}). "
                    "Try again, or tell the organiser."
                ) from None
            problem = "Your school's sign-in does not answer. Try again, or tell the organiser."
            raise HTTPException(502, problem) from None


def vouched_for(issuer: str, claims: Mapping[str, Any], claim: str) -> str:
    """The claim's value, or "" if it is missing, or is an address that may be someone else's."""
    if isinstance(value := claims.get(claim), bool) or not isinstance(value, str | int):
        return ""
    if claim == "email":
        # Microsoft Entra has no email_verified. Its xms_edov means a verified email domain.
        if claims.get("email_verified", claims.get("xms_edov")) not in (True, "true", "1"):
            return ""
        # A private Google account can keep any address that it once verified. Google vouches only
        # for Gmail, and for the domain of the school that manages the account, which is in hd.
        domains = "gmail.com", str(claims.get("hd", "gmail.com")).lower()
        if issuer == _GOOGLE and str(value).rpartition("@")[2].lower() not in domains:
            return ""
    return printable(str(value))


def _proof(attempt: str, name: str) -> str:
    return hashed(f"{name} {attempt}")
