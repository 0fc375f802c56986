"""Pin the metrics of a release, so that later settings and models do not change its scores."""

import json
from typing import Any

from cloudir.errors import CloudirError
from cloudir.records import FORECASTS, LIVE
from cloudir.scoring.metrics import DECLARED, METRICS, metric
from cloudir.scoring.scorer import Scorer
from cloudir.settings import Settings
from cloudir.settings.evaluation import ScoringSettings
from cloudir.store.session import Session

# What `internal.releases.scoring` holds: the pinned `settings`, and each metric's `signatures`.
Frozen = dict[str, Any]


def freeze(settings: Settings) -> Frozen:
    pinned = {k: v for name in METRICS for k, v in DECLARED[name].pinned(settings.scoring).items()}
    scoring = settings.scoring.model_copy(update=pinned)
    return {
        "settings": pinned,
        "signatures": {name: metric(name, scoring).signature for name in METRICS},
    }


def frozen_in(session: Session, release: str) -> Frozen | None:
    if release in (LIVE, FORECASTS):
        return None
    [stored] = session.values("scoring.frozen", release=release)
    frozen: Frozen = json.loads(stored)
    return frozen


def pinned_metric(name: str, current: ScoringSettings, frozen: Frozen | None) -> Scorer | None:
    """As a release froze it or, with none, as set now. None if the release is older than it."""
    if frozen is None:
        return metric(name, current.model_copy(update=DECLARED[name].pinned(current)))
    if name not in frozen["signatures"]:
        return None
    known = {k: v for k, v in frozen["settings"].items() if k in ScoringSettings.model_fields}
    settings = ScoringSettings.model_validate(current.model_dump() | known)
    then, now, declared = frozen["signatures"][name], metric(name, settings), DECLARED[name]
    if then == now.signature or (declared.replaces and then.startswith(declared.replaces)):
        return now
    for scorer in declared.earlier(settings):
        if scorer.signature == then:
            return scorer
    raise CloudirError(
        f"This release is scored as {then}, but this version computes {now.signature}. "
        "Install the version of cloudir-live that made the release."
    )
