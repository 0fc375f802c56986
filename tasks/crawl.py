"""The tasks that crawl one site, and that parse a source's stored pages again."""

from datetime import date

from cloudir.errors import Problem, raise_if_failed
from cloudir.settings import Settings
from cloudir.sources.crawler import Crawler
from cloudir.sources.storage import StatusSite, crawled_sources, reparse
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("crawl {source}: {site}")
async def crawl_site(crawler: Crawler, source: str, site: str, since: date | None) -> list[Problem]:
    return raise_if_failed(await crawler.crawl(StatusSite(source, site), since))


@step("reparse {source}")
def reparse_source(settings: Settings, source: str) -> list[Problem]:
    return reparse(Store(settings.home), source, crawled_sources(settings)[source])
