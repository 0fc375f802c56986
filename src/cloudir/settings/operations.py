"""`[operations]`: running every night."""

from cloudir.settings.section import Section


class OperationsSettings(Section):
    pass
