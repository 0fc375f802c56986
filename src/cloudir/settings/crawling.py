"""`[crawl]`: how sites are fetched."""

from cloudir.settings.section import Section


class CrawlSettings(Section):
    pass
