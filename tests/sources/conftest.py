"""The crawler without Prefect, against the sample's sites with faults laid over them."""

import asyncio
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

import pytest

from cloudir.records import text_hash
from cloudir.sample import SampleSites
from cloudir.settings import load_settings
from cloudir.sources import http_client
from cloudir.sources.crawler import Crawler


@dataclass
class Response:
    status: int = 200
    body: str = ""
    headers: dict = field(default_factory=dict)
    delay: float = 0
    is_cut: bool = False


@dataclass
class Request:
    path: str
    headers: dict
    at: float
    status: int


class FaultySites(SampleSites):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = Handler
        self.log, self.faults, self.delay = [], [], 0
        self.open, self.most_at_once, self.lock = Counter(), Counter(), threading.Lock()

    def lay(self, part, *arguments, times=10**6, **options):
        """Response so, that many times, at every address that holds `part`."""
        self.faults.insert(0, (part, (Response(*arguments, **options) for _ in range(times))))

    def asked(self, part):
        return [request for request in self.log if part in request.path]

    def answer(self, path):
        with self.lock:
            for part, answers in self.faults:
                if part in path and (answer := next(answers, None)):
                    return answer
        page = self.page(path)
        return Response(404) if page is None else Response(200, page, {"ETag": text_hash(page)})

    def handle_error(self, request, client_address):
        """A client that gives up is part of the tests."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sites, answer = self.server, self.server.answer(self.path)
        if self.headers.get("If-None-Match", "none") == answer.headers.get("ETag"):
            answer = Response(304)
        sites.log.append(Request(self.path, dict(self.headers), time.monotonic(), answer.status))
        hosts = [self.path.split("/")[1], "all"]
        with sites.lock:
            sites.open.update(hosts)
            sites.most_at_once |= sites.open
        time.sleep(answer.delay or sites.delay)
        with sites.lock:
            sites.open.subtract(hosts)
        body = answer.body.encode()
        self.send_response(answer.status)
        for name, value in (answer.headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:5] if answer.is_cut else body)

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.today.timestamp())

    def log_message(self, *_):
        pass


@pytest.fixture
def faulty(monkeypatch):
    monkeypatch.setattr(http_client, "FIRST_RETRY_SECONDS", 0.001)
    with FaultySites() as server:
        monkeypatch.setenv("CLOUDIR_MIRROR", server.address)
        yield server


@pytest.fixture
def fetch(home, faulty):
    """Crawl the sources, with a fresh log of requests, and return the problems."""

    async def crawl(sources, since):
        async with Crawler(load_settings(), list(sources)) as crawler:
            return await asyncio.gather(*(crawler.crawl(site, since) for site in crawler.sites))

    def run(*sources, since=None):
        faulty.log.clear()
        return [problem for found in asyncio.run(crawl(sources, since)) for problem in found]

    return run


@pytest.fixture
def stored(store):
    """A query's rows, from the live file."""

    def query(text):
        with store.transaction() as session:
            return session.connection.sql(text).fetchall()

    return query
