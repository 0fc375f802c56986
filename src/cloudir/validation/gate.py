"""Whether the current data is fit to release."""

from cloudir.store.live import Store
from cloudir.validation.findings import check


def failures(store: Store) -> list[str]:
    """Why it is not. The items are checked now, since people may have changed them."""
    problems = check(store, "items")
    with store.transaction() as session:
        private = session.values("validation.private_sources")
        unchecked = session.values("validation.unchecked_sources")
    reasons = [(problem.subject, problem.message) for problem in problems]
    reasons += [
        (source, "some reports are not validated yet. Run cloudir crawl to its end.")
        for source in unchecked
    ]
    return [f"{source}: {reason}" for source, reason in reasons if source not in private]
