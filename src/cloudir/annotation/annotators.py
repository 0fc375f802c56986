"""Who may sign in. A token is shown once, and only its hash is kept."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from cloudir.atomic import write_atomically
from cloudir.errors import BadInputError
from cloudir.settings import check_names
from cloudir.store.live import Store

_NAME = re.compile(r"\w[\w .'’@-]{0,63}")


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
    name = _as_stored(name, everyone(store))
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


class SignIns:
    """A link's token is exchanged for a cookie, which lasts until sign-out or the link's end.

    Each cookie has a file under its hash, which holds its token's hash, or nothing once ended.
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
        self._write(cookie, _hash(token))
        return cookie

    def end(self, cookie: str) -> None:
        self._write(cookie, "")

    def name_of(self, cookie: str) -> str | None:
        path = self._folder / _hash(cookie)
        # In the first release, the cookie was the token itself.
        return self._names_by_token().get(path.read_text() if path.exists() else _hash(cookie))

    def _write(self, cookie: str, token_hash: str) -> None:
        self._folder.mkdir(exist_ok=True)
        write_atomically(self._folder / _hash(cookie), token_hash.encode())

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
