"""Put the release that ships in the package into a store."""

import json

from cloudir import core
from cloudir.store.appends import append_release
from cloudir.store.session import Session


def install(session: Session) -> None:
    """Unless the store has it already, or has a user's own release of that name."""
    manifest = core.manifest()
    for stored in session.rows("releases.named", release=core.NAME):
        if not stored["built_in"] or stored["content_hash"] == manifest["content_hash"]:
            return
    items = core.items()
    head = {name: manifest[name] for name in ("content_hash", "created_at")}
    head |= {"asking": json.dumps(core.asking(items)), "scoring": json.dumps(manifest["scoring"])}
    append_release(session, core.NAME, head | {"imported": True, "built_in": True}, items)
