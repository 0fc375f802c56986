"""`[scoring]`: how answers are measured."""

from pydantic import PositiveInt

from cloudir.settings.section import Section


class ScoringSettings(Section):
    bertscore_model: str = "distilbert/distilbert-base-uncased"
    bertscore_layer: PositiveInt = 5
    half_precision: bool = True
    judge: str | None = None
