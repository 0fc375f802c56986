"""Pin the metrics of a release, so that later settings do not change its scores."""

import json
from typing import Any

from cloudir.errors import CloudirError
from cloudir.records import FORECASTS, LIVE
from cloudir.scoring.metrics import METRICS, metric
from cloudir.scoring.scorer import Scorer
from cloudir.settings import Settings
from cloudir.settings.evaluation import ScoringSettings
from cloudir.store.session import Session


def freeze(settings: Settings) -> dict[str, Any]:
    """What `internal.releases.scoring` holds."""
    pinned = {"bertscore_model", "bertscore_layer", "match_weights"}
    return {
        "settings": settings.scoring.model_dump(include=pinned),
        "signatures": {name: metric(name, settings.scoring).signature for name in METRICS},
    }


def metric_for(
    session: Session, current: ScoringSettings, name: str, release: str
) -> Scorer | None:
    """The metric as the release pinned it, or None if the release is older than the metric."""
    if release in (LIVE, FORECASTS):
        return metric(name, current)
    [stored] = session.values("scoring.frozen", release=release)
    frozen = json.loads(stored)
    if name not in frozen["signatures"]:
        return None
    scorer = metric(name, ScoringSettings.model_validate(current.model_dump() | frozen["settings"]))
    then, now = frozen["signatures"][name], scorer.signature
    if then != now:
        raise CloudirError(
            f"The release {release} is scored as {then}, but this version computes {now}. "
            "Install the version of cloudir-live that made the release."
        )
    return scorer
