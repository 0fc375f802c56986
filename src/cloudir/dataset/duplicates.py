"""When two posts of one source, or two causes, describe the same event."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
# Characters. No vendor's stock update is as long as a write-up, and "Resolved." proves nothing.
_WRITE_UP, _MORE_THAN_A_PHRASE = 500, 100
# Words. A short cause, such as an expired certificate, can strike twice.
_TELLING_CAUSE, _UNIQUE_CAUSE = 8, 25
_SHARED_WORDING = 0.8
# How long an outage takes to reach the services that depend on the first.
_SPREADING = 2 * _HOUR


class Text(NamedTuple):
    digest: int
    length: int
    posted: float


@dataclass(frozen=True)
class Post:
    """Times are seconds, and the title is in lower case with no punctuation.

    On a site that posts an event once for each service, `service` is as "storage@eu-west-1", or
    "dns@" for one that has no region.
    """

    source: str
    incident_id: str
    host: str
    title: str
    start: float | None
    texts: tuple[Text, ...]
    is_new: bool
    service: str | None = None


@dataclass(frozen=True)
class Cause:
    source: str
    event_id: str
    label_id: str
    root_cause: str
    start: float | None
    is_new: bool

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", self.root_cause.casefold()))

    @cached_property
    def phrases(self) -> set[tuple[str, ...]]:
        return set(zip(self.words, self.words[1:], self.words[2:], strict=False))


_Timed = TypeVar("_Timed", Post, Cause)


def same_posts(posts: Sequence[Post]) -> Iterator[tuple[Post, Post]]:
    return _pairs(posts, _DAY, _are_one_event)


def same_causes(causes: Sequence[Cause]) -> Iterator[tuple[Cause, Cause]]:
    """Nearly the same words within three days or, for a long cause, the very same at any time."""
    yield from _pairs(causes, 3 * _DAY, _share_wording)
    first: dict[object, Cause] = {}
    for cause in causes:
        if len(cause.words) >= _UNIQUE_CAUSE:
            yield first.setdefault((cause.source, cause.words), cause), cause


def _pairs(
    earliest_first: Sequence[_Timed], within: int, match: Callable[[_Timed, _Timed, float], bool]
) -> Iterator[tuple[_Timed, _Timed]]:
    dated = [(each.start, each) for each in earliest_first if each.start is not None]
    for number, (start, one) in enumerate(dated):
        for later in range(number + 1, len(dated)):
            other_start, other = dated[later]
            if other.source != one.source or other_start - start > within:
                break
            if (one.is_new or other.is_new) and match(one, other, other_start - start):
                yield one, other


def _are_one_event(one: Post, other: Post, gap: float) -> bool:
    shared = [(a, b) for a in one.texts for b in other.texts if a.digest == b.digest]
    longest = max((text.length for text, _ in shared), default=0)
    if longest >= _WRITE_UP:
        return True  # one report under two ids, whatever their titles
    if one.service and other.service:
        regions = {service.partition("@")[2] for service in (one.service, other.service)}
        if (len(regions) == 1 and gap <= _SPREADING) or ("" in regions and gap <= _HOUR):
            return True
    if (one.host, one.service) == (other.host, other.service):
        # A page reuses its titles and stock updates, so only a post made twice counts.
        return one.title == other.title and bool(shared) and gap <= 2 * _MINUTE
    if one.title == other.title:
        return gap <= 10 * _MINUTE or any(abs(a.posted - b.posted) <= _HOUR for a, b in shared)
    is_copy = [text.digest for text in one.texts] == [text.digest for text in other.texts]
    return is_copy and longest >= _MORE_THAN_A_PHRASE and gap <= 10 * _MINUTE


def _share_wording(one: Cause, other: Cause, gap: float) -> bool:
    if min(len(one.words), len(other.words)) < _TELLING_CAUSE:
        return False
    fewest = min(len(one.phrases), len(other.phrases))
    return len(one.phrases & other.phrases) >= _SHARED_WORDING * fewest
