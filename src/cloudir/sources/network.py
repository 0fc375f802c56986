"""A company's proxy and certificate authority, from the usual environment variables."""

import os
import ssl
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from cloudir.sources.errors import CertificateError, ProxyError

# OpenSSL reads SSL_CERT_FILE and SSL_CERT_DIR itself.
_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def proxy_for(url: str) -> str | None:
    """aiohttp's `trust_env` would also send the passwords of ~/.netrc to the sites."""
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not proxy.startswith(("http://", "https://")):
        raise ProxyError(f"{url} needs an HTTP proxy, and the one set is {proxy.partition(':')[0]}")
    return proxy


def trusted_authorities() -> ssl.SSLContext:
    """The system's, and those that the environment names."""
    # truststore would replace only the next line, and on Linux it reads the same files again for
    # each connection.
    context = ssl.create_default_context()
    for variable in _BUNDLE_VARIABLES:
        if path := os.environ.get(variable):
            try:
                context.load_verify_locations(path)
            except OSError as error:
                raise CertificateError(
                    f"{variable} is {path}, which is unusable ({error})"
                ) from None
    return context
