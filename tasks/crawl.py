"""Fetch and parse."""

from contextlib import closing
from datetime import date
from functools import partial

from cloudir.errors import describe
from cloudir.settings import Settings
from cloudir.sources import ledger
from cloudir.sources.crawler import crawl_site
from cloudir.sources.kinds import KINDS
from cloudir.sources.web import SiteError, Web
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("crawl {source}: {site}")
def crawl_one_site(settings: Settings, source: str, site: str, since: date | None) -> None:
    store, entry = Store(settings.home), settings.sources[source]
    ledger.register(store, source, entry)
    fingerprints, save = ledger.fingerprints(store, source), partial(ledger.save, store, source)
    with closing(Web(settings.mirror)) as web:
        try:
            crawl_site(KINDS[entry.kind], web, site, since, fingerprints, save)
        except Exception as error:
            message = (
                f"{describe(error)}. Check the address and the network; stored incidents are kept."
            )
            ledger.record_crawl(store, source, site, web.site_date, message)
            raise SiteError(message) from error
        ledger.record_crawl(store, source, site, web.site_date, None)
