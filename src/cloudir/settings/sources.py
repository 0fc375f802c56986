"""`[sources.NAME]` and `[crawl]`: where reports come from, and how sites are fetched."""

import tomllib
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from cloudir.settings.section import Section, WebAddress, unknown_name

IMPORTED = "imported"

_KNOWN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
BUILT_IN_SOURCES: dict[str, dict[str, Any]] = _KNOWN["default"]
# Off until the settings have an entry of that name.
CATALOGUE: dict[str, dict[str, Any]] = _KNOWN["recorded"] | _KNOWN["untried"]


def kind_names() -> list[str]:
    """The modules of `sources/kinds/`, which settings may not import."""
    folder = Path(__file__).parents[1] / "sources" / "kinds"
    return [module.name for module in iter_modules([str(folder)])]


def _known_kind(kind: str) -> str:
    if kind not in kind_names():
        raise ValueError(unknown_name("kind", kind, kind_names()).removesuffix("."))
    return kind


KindName = Annotated[str, AfterValidator(_known_kind)]


class OtherSite(Section):
    kind: KindName
    url: WebAddress


class SourceSettings(Section):
    """Sites to crawl. With neither `kind` nor `urls`, an imported source or a catalogue vendor."""

    kind: KindName = IMPORTED
    urls: tuple[WebAddress, ...] = ()
    other_sites: tuple[OtherSite, ...] = ()
    vendor: str | None = None
    enabled: bool = True
    browser: bool = False
    allow_models: tuple[str, ...] = ()
    allow_annotators: tuple[str, ...] = ()

    @property
    def sites(self) -> dict[str, str]:
        """Each site's address, and its kind."""
        others = {site.url: site.kind for site in self.other_sites}
        return dict.fromkeys(self.urls, self.kind) | others

    def with_catalogue(self, name: str) -> "SourceSettings":
        """The catalogue's vendor, unless the entry has sites or is plainly for an import."""
        if name not in CATALOGUE or self.urls or self.allow_models or self.allow_annotators:
            return self
        return SourceSettings(
            **CATALOGUE[name] | self.model_dump(exclude_unset=True, exclude={"urls"})
        )

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if self.urls and self.kind == IMPORTED:
            raise ValueError(f"urls need a kind; add one of {', '.join(kind_names())}")
        if self.kind != IMPORTED and not self.urls:
            raise ValueError('a kind needs urls; add them, as urls = ["https://..."]')
        if self.other_sites and not self.urls:
            raise ValueError("other_sites go beside a first site; add its kind and urls")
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
