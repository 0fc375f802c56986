"""Why a page could not be read. Messages name the address and the cause."""

from cloudir.errors import CloudirError


class SiteError(CloudirError):
    advice = "Check the address and the network"

    def with_advice(self) -> str:
        return f"{self}. {self.advice}."


class MissingError(SiteError):
    """The site has no such page."""


class MovedError(MissingError):
    advice = "Find the site's new address or kind, and put it in cloudir.toml"


class UnrecognisedError(SiteError):
    advice = "If the site was redesigned, look for a newer cloudir-live, or check its kind"


class DisallowedError(SiteError):
    advice = "The crawler obeys robots.txt. Ask the vendor for a feed, or for access"


class RefusedError(SiteError):
    """The site answers with a status that says nothing more, such as 403."""


class BotCheckError(SiteError):
    advice = "The crawler does not work around bot checks. Ask the vendor for a feed, or for access"

    def __init__(self, url: str) -> None:
        super().__init__(f"{url} answers with a bot check")


class ProxyError(SiteError):
    advice = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY"


class CertificateError(SiteError):
    advice = "If your network has its own certificate authority, name its file in SSL_CERT_FILE"


class NoBrowserError(SiteError):
    advice = (
        "Install Chromium and its driver (apt install chromium chromium-driver), "
        "or give their paths as chromium and chromedriver under [crawl] in cloudir.toml"
    )


class TransientError(SiteError):
    """A failure that may be gone on the next try, and how many tries it is worth."""

    def __init__(self, message: str, tries: int = 6) -> None:
        super().__init__(message)
        self.tries = tries
