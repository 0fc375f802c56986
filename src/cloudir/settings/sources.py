"""`[sources.NAME]`: where reports come from."""

from typing import Any, Literal

from pydantic import Field

from cloudir.settings.section import Section, WebAddress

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


class SourceSettings(Section):
    kind: Literal["statuspage", "google", "azure"]
    urls: tuple[WebAddress, ...] = Field(min_length=1)
    vendor: str | None = None
    enabled: bool = True
    allow_models: tuple[str, ...] = ()
