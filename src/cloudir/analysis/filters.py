"""The metrics and the breakdowns that a board can show."""

from typing import Literal

from cloudir.scoring.metrics import METRICS

# What a board ranks by unless told, and what it ranks by without that: ROUGE-L needs no download.
MAIN_METRIC, FALLBACK_METRIC = "match", "rouge_l"
# A judge's verdicts as a metric: 100 for a correct answer, else 0.
JUDGE = "judge"
BOARD_METRICS = (*METRICS, JUDGE)

Breakdown = Literal["source", "cutoff", "month"]
