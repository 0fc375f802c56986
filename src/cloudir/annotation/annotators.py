"""Who may sign in, and what they may read. A token is shown once, and only its hash is kept."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from cloudir.atomic import write_atomically
from cloudir.errors import BadInputError
from cloudir.settings import Settings, check_names
from cloudir.settings.section import heading
from cloudir.store.live import Store
from cloudir.store.session import Session

_NAME = re.compile(r"\w[\w .'’@-]{0,63}")
_IMPORTERS = ("import", "sheet")


@dataclass(frozen=True)
class Annotator:
    name: str
    token_hash: str | None
    added_at: datetime


def everyone(store: Store) -> list[Annotator]:
    with store.vault() as session:
        return session.records(Annotator, "annotators.everyone")


def add(store: Store, name: str) -> str:
    """A new token, which ends any that the person had."""
    if not _NAME.fullmatch(name := name.strip()):
        raise BadInputError(
            f"{name!r} cannot be a name. Use up to 64 letters, digits, spaces, dots and dashes."
        )
    # A second spelling would let one person give both opinions.
    known = everyone(store)
    name = _as_stored(name, known)
    if name.casefold() in _IMPORTERS and all(each.name != name for each in known):
        raise BadInputError(f"{name!r} is the author of imported labels. Choose another name.")
    token = secrets.token_urlsafe(32)
    with store.vault() as session:
        session.replace("annotators", [{"name": name, "token_hash": _hash(token)}])
    _invalidate_caches(store)
    return token


def revoke(store: Store, name: str) -> None:
    known = everyone(store)
    name = _as_stored(name, known)
    check_names("annotator", [name], [each.name for each in known])
    with store.vault() as session:
        session.execute("annotators.revoke", name=name)
    _invalidate_caches(store)


def privacy_of_sources(session: Session) -> dict[str, bool]:
    return {row["source"]: row["private"] for row in session.rows("annotation.sources")}


def readable_sources(settings: Settings, is_private: Mapping[str, bool], name: str) -> set[str]:
    """The public sources, and the private ones that name this person."""
    return {
        source
        for source, private in is_private.items()
        if not private or name.casefold() in map(str.casefold, _allowed(settings, source))
    }


def withheld(session: Session, settings: Settings, names: Sequence[str]) -> Iterator[str]:
    """For each private source that some of these people cannot read, how to allow it."""
    is_private = privacy_of_sources(session)
    for source in is_private:
        left_out = [n for n in names if source not in readable_sources(settings, is_private, n)]
        if left_out:
            allowed = json.dumps([*_allowed(settings, source), *left_out], ensure_ascii=False)
            yield (
                f"{source} is private, so it is not shown to {', '.join(left_out)}. To allow that, "
                "put this in cloudir.toml and start cloudir serve again:\n"
                f"{heading('sources', source)}\nallow_annotators = {allowed}"
            )


def _allowed(settings: Settings, source: str) -> tuple[str, ...]:
    return settings.sources[source].allow_annotators if source in settings.sources else ()


class SignIns:
    """A link's token is exchanged for a cookie, which lasts until sign-out or the link's end.

    Each cookie has a file under its hash, which holds its token's hash.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = store.vault_path.with_name("sign-ins")
        self._version: str | None = None
        self._names: dict[str | None, str] = {}

    def start(self, token: str) -> str | None:
        """A new cookie, if the token is in force."""
        if _hash(token) not in self._names_by_token():
            return None
        cookie = secrets.token_urlsafe(32)
        write_atomically(self._folder / _hash(cookie), _hash(token).encode())
        return cookie

    def end(self, cookie: str) -> None:
        (self._folder / _hash(cookie)).unlink(missing_ok=True)

    def name_of(self, cookie: str) -> str | None:
        try:
            token_hash = (self._folder / _hash(cookie)).read_text()
        except FileNotFoundError:
            return None
        return self._names_by_token().get(token_hash)

    def _names_by_token(self) -> dict[str | None, str]:
        """The vault may be busy, so it is read again only after a change."""
        marker = _marker(self._store)
        version = marker.read_text() if marker.exists() else ""
        if version != self._version:
            self._names = {each.token_hash: each.name for each in everyone(self._store)}
            self._version = version
        return self._names


def _as_stored(name: str, known: list[Annotator]) -> str:
    return next((each.name for each in known if each.name.casefold() == name.casefold()), name)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _marker(store: Store) -> Path:
    return store.vault_path.with_name("annotators.edition")


def _invalidate_caches(store: Store) -> None:
    _marker(store).write_text(secrets.token_hex(8))
