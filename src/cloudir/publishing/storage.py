"""Releases in and out of the store. One that is stored never changes."""

import json
import re

from cloudir.errors import BadInputError
from cloudir.publishing.release import PublicItem, Release
from cloudir.records import LIVE
from cloudir.settings import check_names
from cloudir.store.appends import append_release
from cloudir.store.session import Session

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def public_items(session: Session, release: str) -> tuple[PublicItem, ...]:
    return tuple(session.records(PublicItem, "releases.items", release=release))


def final_items(session: Session) -> tuple[PublicItem, ...]:
    """What a release made now would hold."""
    return tuple(item for item in public_items(session, LIVE) if not item.provisional)


def load(session: Session, name: str) -> Release:
    check_names("release", [name], session.values("releases.names"))
    [row] = session.rows("releases.named", release=name)
    asking, scoring = json.loads(row["asking"]), json.loads(row["scoring"])
    return Release(name, row["created_at"], public_items(session, name), asking, scoring)


def stored_hash_of(session: Session, name: str) -> str | None:
    """The content hash of the user's release that has this name, if any. A bad name is refused."""
    if not _NAME.fullmatch(name):
        raise BadInputError(
            f"{name!r} cannot name a release. Use up to 64 letters, digits, dots, dashes and "
            "underscores, starting with a letter or a digit, such as 2026.03."
        )
    rows = session.rows("releases.named", release=name)
    if rows and rows[0]["name"] != name:
        raise BadInputError(
            f"{name} differs only in case from the release {rows[0]['name']}. Choose another name."
        )
    return rows[0]["content_hash"] if rows and not rows[0]["built_in"] else None


def save(session: Session, release: Release, *, imported: bool) -> None:
    head = {
        "content_hash": release.content_hash,
        "created_at": release.created_at,
        "imported": imported,
        "asking": json.dumps(release.asking),
        "scoring": json.dumps(release.scoring),
    }
    for table in ("setups", "prompts", "metrics"):  # those of a built-in release that it replaces
        session.delete(table, "release", [release.name])
    items = [item.model_dump(mode="json", exclude={"provisional"}) for item in release.items]
    append_release(session, release.name, head, items)
