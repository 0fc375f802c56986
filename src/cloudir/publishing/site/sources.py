"""The pages on each source's health, and on the checks of the data."""

import re
from collections.abc import Mapping
from typing import Any

from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import Pages
from cloudir.sources import errors
from cloudir.store.health import Health
from cloudir.store.session import Session
from cloudir.store.status import source_state

# An error's own words are for the operator, and may name a proxy or a mirror.
_CAUSES = {
    re.escape(errors.BotCheckError.advice): "The vendor's site asks for a bot check.",
    re.escape(errors.DisallowedError.advice): "The vendor's site does not allow crawling.",
    re.escape(errors.UnrecognisedError.advice): "The vendor's site has changed its layout.",
    re.escape(errors.MovedError.advice) + "|has moved": "The vendor's site has moved.",
    re.escape(errors.CertificateError.advice): "The site's certificate was not trusted.",
    r"answered [45]\d\d": "The vendor's site answered with an error.",
    r"timed out|cannot be reached": "The vendor's site could not be reached.",
}


def files(pages: Pages, session: Session, health: Health) -> Files:
    sources = [row | _condition(row, health) for row in session.rows("site.health")]
    yield pages.render("sources.html", "sources.html", sources=sources)
    results = session.rows("validation.last_results")
    findings = session.rows("validation.public_findings")
    yield pages.render(
        "data-docs/index.html", "validation.html", results=results, findings=findings
    )


def _condition(row: Mapping[str, Any], health: Health) -> dict[str, str]:
    """The source's state, and one plain cause of it."""
    if not row["sites"]:
        return {"state": "disabled", "cause": "It is not read now. Its incidents are kept."}
    state = source_state(health, dict(row))
    if state == "stale":
        return {"state": state, "cause": "One of its sites has posted nothing for unusually long."}
    if state == "ok":
        doubt = "Some recent incidents may be missing, or their number is unusual."
        return {"state": state, "cause": doubt if row["problem"] else ""}
    found = (cause for words, cause in _CAUSES.items() if re.search(words, row["problem"] or ""))
    return {"state": state, "cause": next(found, "The vendor's site could not be read.")}
