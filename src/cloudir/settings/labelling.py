"""`[labelling]`: how reports become items."""

from cloudir.settings.section import Section


class LabellingSettings(Section):
    pass
