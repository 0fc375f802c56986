"""The ranked leaderboard."""

from typing import Any

from cloudir.store.session import Session


def board(session: Session, source: str = "all", metric: str = "rouge_l") -> list[dict[str, Any]]:
    return session.rows("leaderboard.board", source=source, metric=metric)
