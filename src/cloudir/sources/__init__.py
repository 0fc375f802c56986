"""Crawl vendors' status sites: find and fetch pages, and parse them into incidents."""
