"""`[labelling]` and `[annotation]`: how reports are labelled, automatically and by people."""

from typing import Literal

from pydantic import Field

from cloudir.settings.section import Name, Section, WebAddress

Screen = Literal["specific", "keywords"]


class LabellingSettings(Section):
    screen: Screen = "specific"
    labeller: Name | None = None
    built_in_cases: bool = True


class AnnotationSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(default=8750, ge=1, le=65535)
    url: WebAddress | None = None
    blank_share: float = Field(default=0.2, ge=0, le=1)
    lease_minutes: float = Field(default=30, gt=0, le=7 * 24 * 60)
    undo_seconds: float = Field(default=15, ge=0, le=30)
    review_models: tuple[Name, ...] = ()
    review_incidents: int = Field(default=25, ge=1)
    review_seed: int = 0

    @property
    def address(self) -> str:
        """Where people reach the app."""
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        return self.url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
