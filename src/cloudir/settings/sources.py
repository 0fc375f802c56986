"""`[sources.NAME]` and `[crawl]`: where reports come from, and how sites are fetched."""

from pathlib import Path
from pkgutil import iter_modules
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from cloudir.settings.section import Section, WebAddress, unknown_name

IMPORTED = "imported"

_ATLASSIAN_PRODUCTS = (
    "bitbucket confluence developer guard jira-align jira-service-management jira-software "
    "jira-work-management opsgenie partners support trello"
)

BUILT_IN_SOURCES: dict[str, dict[str, Any]] = {
    "github": {"kind": "statuspage", "vendor": "GitHub", "urls": ["https://www.githubstatus.com"]},
    "atlassian": {
        "kind": "statuspage",
        "vendor": "Atlassian",
        "urls": [
            "https://status.atlassian.com",
            "https://metastatuspage.com",
            *(f"https://{name}.status.atlassian.com" for name in _ATLASSIAN_PRODUCTS.split()),
        ],
    },
    "google_cloud": {
        "kind": "google",
        "vendor": "Google Cloud",
        "urls": ["https://status.cloud.google.com"],
    },
    "google_workspace": {
        "kind": "google",
        "vendor": "Google Workspace",
        "urls": ["https://www.google.com/appsstatus/dashboard"],
    },
    "azure": {
        "kind": "azure",
        "vendor": "Microsoft Azure",
        "urls": ["https://azure.status.microsoft/en-us"],
    },
}


def kind_names() -> list[str]:
    """The modules of `sources/kinds/`, which settings may not import."""
    folder = Path(__file__).parents[1] / "sources" / "kinds"
    return [module.name for module in iter_modules([str(folder)])]


class SourceSettings(Section):
    """A site to crawl or, with neither `kind` nor `urls`, a source that is imported."""

    kind: str = IMPORTED
    urls: tuple[WebAddress, ...] = ()
    vendor: str | None = None
    enabled: bool = True
    browser: bool = False
    allow_models: tuple[str, ...] = ()

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        if kind not in kind_names():
            raise ValueError(unknown_name("kind", kind, kind_names()).removesuffix("."))
        return kind

    @field_validator("urls")
    @classmethod
    def _once_each(cls, urls: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(urls))

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if self.urls and self.kind == IMPORTED:
            raise ValueError(f"urls need a kind; add one of {', '.join(kind_names())}")
        if self.kind != IMPORTED and not self.urls:
            raise ValueError('a kind needs urls; add them, as urls = ["https://..."]')
        return self


class CrawlSettings(Section):
    contact: str | None = None
    timeout_seconds: float = Field(default=20, gt=0, le=600)
    chromium: str | None = None
    chromedriver: str | None = None

    @field_validator("contact")
    @classmethod
    def _fits_a_header(cls, contact: str | None) -> str | None:
        if contact and not (contact.isascii() and contact.isprintable()):
            raise ValueError("this goes into a header; write an address on one line, in ASCII")
        return contact
