"""`[labelling]`: how reports become items."""

from typing import Literal

from cloudir.settings.section import Name, Section

Screen = Literal["specific", "keywords"]


class LabellingSettings(Section):
    screen: Screen = "specific"
    labeller: Name | None = None
    condenser: Name | None = None
