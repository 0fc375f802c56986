"""Why a page could not be read. Messages name the address and the cause."""

from cloudir.errors import CloudirError


class SiteError(CloudirError):
    advice = "Check the address and the network"


class MissingError(SiteError):
    """The site has no such page."""


class MovedError(MissingError):
    advice = "Find the site's new address or kind, and put it in cloudir.toml"


class UnrecognisedError(SiteError):
    advice = "If the site was redesigned, look for a newer cloudir-live, or check its kind"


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
