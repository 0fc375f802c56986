"""`[evaluation]`: how models are asked."""

from cloudir.settings.section import Section


class EvaluationSettings(Section):
    pass
