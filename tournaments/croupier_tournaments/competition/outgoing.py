"""HTTP requests to other machines, with this machine's proxy and certificate authorities."""

import ssl
from contextlib import suppress
from ipaddress import ip_address
from urllib.request import getproxies, proxy_bypass

import httpx
import truststore
from socksio import SOCKSError

from croupier.errors import InputError

HTTP_ERRORS = (httpx.HTTPError, SOCKSError, UnicodeError)
"""What a request may raise. httpx does not wrap the last two in its own errors."""


def is_loopback(url: httpx.URL) -> bool:
    with suppress(ValueError):
        return ip_address(url.host).is_loopback
    return url.host == "localhost"


def transport_to(url: httpx.URL) -> httpx.HTTPTransport:
    """For `httpx.Client(transport=...)`. Raises InputError if the proxy's setting is unusable."""
    return httpx.HTTPTransport(verify=_authorities(), proxy=proxy_for(url))


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """The proxy that this machine's settings give for `url`, if any. httpx's own lookup is not
    used, because it fails on any proxy setting that it cannot read, even one for other URLs."""
    settings = getproxies()
    kind = url.scheme if settings.get(url.scheme) else "all"
    if not settings.get(kind) or is_loopback(url) or proxy_bypass(url.netloc.decode()):
        return None
    scheme, _, place = settings[kind].strip().rpartition("://")
    # GNOME writes socks:// for a SOCKS 5 proxy.
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    with suppress(ValueError, httpx.InvalidURL):
        authorities = _authorities() if scheme == "https" else None
        proxy = httpx.Proxy(f"{scheme}://{place}", ssl_context=authorities)
        if proxy.url.host and 0 < (proxy.url.port or 1) < 1 << 16:
            return proxy
    raise InputError(  # The message omits the setting's value, which may hold a password.
        f"{kind}_proxy must be an http://, https:// or socks5:// address, such as "
        f"http://proxy.example.org:3128. Mend it, or add {url.host} to no_proxy."
    )


def _authorities() -> ssl.SSLContext:
    """Trusts the system's certificate authorities, such as macOS's keychain, and SSL_CERT_FILE."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_default_verify_paths()  # Only on Linux does truststore do this itself.
    return context
