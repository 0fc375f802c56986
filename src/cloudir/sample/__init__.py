"""Invented vendors' status sites, served on loopback for the demo and the tests."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from typing import Self
from urllib.parse import parse_qs, urlsplit

from cloudir.sample.sites import SITES, load_reports

_TODAY = datetime(2026, 6, 30, tzinfo=UTC)
# A language model's guesses from each report's title and summary, so that the demo's board ranks
# more than baselines. They are no model's result.
EXAMPLE_ANSWERS, EXAMPLE_MODEL = Path(__file__).with_name("answers.json"), "example-answers"


def demo_settings() -> str:
    return (files(__name__) / "settings.toml").read_text(encoding="utf-8")


class SampleSites(ThreadingHTTPServer):
    """A mirror: `https://HOST/PATH` is at `/HOST/PATH`. `reports` may change while it runs."""

    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.reports = load_reports()
        self.today = _TODAY

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @contextmanager
    def before_explanations(self) -> Iterator[None]:
        """Show the sites ten days earlier, when the last month's reports had only symptoms."""
        reports, today = self.reports, self.today
        self.today -= timedelta(days=10)
        self.reports = [
            replace(each, cause="", fix="", prevention="") if (today - each.end).days < 30 else each
            for each in reports
            if each.start < self.today
        ]
        try:
            yield
        finally:
            self.reports, self.today = reports, today

    def page(self, address: str) -> str | None:
        url = urlsplit(address)
        host, _, path = url.path[1:].partition("/")
        number = int(parse_qs(url.query).get("page", ["1"])[0])
        reports = [report for report in reversed(self.reports) if report.host == host]
        return SITES[host](reports, path, number) if host in SITES else None


class _Handler(BaseHTTPRequestHandler):
    server: SampleSites

    def do_GET(self) -> None:
        page = self.server.page(self.path)
        body = (page or "").encode()
        self.send_response(404 if page is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(self.server.today.timestamp())

    def log_message(self, format: str, *args: object) -> None:
        """Stay out of the demo's output."""
