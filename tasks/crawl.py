"""The tasks that crawl one site, and that parse a source's stored pages again."""

from datetime import date

from prefect import task
from prefect.cache_policies import NO_CACHE

from cloudir.errors import PartlyFailedError, Problem
from cloudir.settings import Settings
from cloudir.sources.crawler import Crawler
from cloudir.sources.storage import StatusSite, crawled_sources, reparse
from cloudir.store.live import Store
from cloudir.tasks.step import step


# Not a `step`, whose retry for a lost worker cannot run on an event loop and has no use here.
@task(task_run_name="crawl {source}: {site}", cache_policy=NO_CACHE, persist_result=False)
async def crawl_site(crawler: Crawler, source: str, site: str, since: date | None) -> list[Problem]:
    problems = await crawler.crawl(StatusSite(source, site), since)
    if any(problem.failed for problem in problems):
        raise PartlyFailedError(problems)
    return problems


@step("reparse {source}")
def reparse_source(settings: Settings, source: str) -> list[Problem]:
    return reparse(Store(settings.home), source, crawled_sources(settings)[source])
