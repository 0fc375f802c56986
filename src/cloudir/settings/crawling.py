"""`[crawl]`: how sites are fetched."""

from pydantic import Field, field_validator

from cloudir.settings.section import Section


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
