"""The invented reports."""

import tomllib
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Literal


@dataclass(frozen=True)
class Report:
    host: str
    id: str
    title: str
    start: datetime
    minutes: int
    summary: str
    cause: str = ""
    fix: str = ""
    prevention: str = ""
    postmortem: bool = False
    state: Literal["resolved", "open", "maintenance"] = "resolved"

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.minutes)

    def sections(self, *headings: str) -> list[tuple[str, str]]:
        texts = self.summary, self.cause, self.fix, self.prevention
        return [(heading, text) for heading, text in zip(headings, texts, strict=True) if text]


def load_reports() -> list[Report]:
    text = (files("cloudir.sample") / "reports.toml").read_text(encoding="utf-8")
    return [Report(**entry) for entry in tomllib.loads(text)["reports"]]
