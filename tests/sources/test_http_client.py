"""Manners and limits, on real connections."""

import asyncio
from itertools import pairwise

import pytest

from cloudir.settings.sources import CrawlSettings
from cloudir.sources import http_client
from cloudir.sources.errors import MovedError, SiteError
from cloudir.sources.http_client import HttpClient, is_same_page

PAGE = "https://status.nimbrel.example/summary"


def get(mirror, *urls, **settings):
    async def get_all():
        client = HttpClient(CrawlSettings(**settings), mirror)
        try:
            return await asyncio.gather(*(client.get(url, {}) for url in urls))
        finally:
            await client.aclose()

    return asyncio.run(get_all())


def test_a_host_sees_four_requests_at_most_and_hosts_run_side_by_side(faulty):
    faulty.delay = 0.1
    other = "https://status.quillforge.example/history.json"
    get(faulty.address, *[PAGE, other] * 9, contact="ops@example.org")
    assert faulty.most_at_once.pop("all") > 4
    assert max(faulty.most_at_once.values()) <= 4
    assert len(faulty.asked("robots.txt")) == 2
    [agent] = {request.headers["User-Agent"] for request in faulty.log}
    assert agent.startswith("cloudir-live/")
    assert "ops@example.org" in agent


def test_without_a_mirror_requests_are_paced(faulty, monkeypatch):
    assert http_client.SECONDS_BETWEEN_REQUESTS >= 0.5
    monkeypatch.setattr(http_client, "SECONDS_BETWEEN_REQUESTS", 0.2)
    monkeypatch.setenv("no_proxy", "*")
    get(None, *[f"{faulty.address}/status.nimbrel.example/summary"] * 4)
    assert faulty.log[-1].at - faulty.log[0].at > 0.6


def test_what_robots_txt_disallows_is_never_asked_for(faulty):
    faulty.lay("robots.txt", 200, "User-agent: cloudir-live\nDisallow: /summary")
    with pytest.raises(SiteError, match=r"robots\.txt disallows"):
        get(faulty.address, PAGE)
    assert faulty.asked("summary") == []


@pytest.mark.parametrize("charset", ["", "; charset=utf-8", "; charset=iso-8859-1"])
def test_a_robots_txt_is_obeyed_with_a_byte_order_mark_and_on_another_host(faulty, charset):
    rules, kind = "\ufeffUser-agent: *\nDisallow: /summary", f"text/plain{charset}"
    faulty.lay("robots.txt", 302, headers={"Location": "https://files.example/rules.txt"})
    faulty.lay("files.example/rules.txt", 200, rules, headers={"Content-Type": kind})
    with pytest.raises(SiteError, match=r"robots\.txt disallows"):
        get(faulty.address, PAGE)


def test_passing_failures_are_retried_and_retry_after_is_obeyed(faulty):
    faulty.lay("summary", 200, "cut short", is_cut=True, times=1)
    faulty.lay("summary", 500, times=1)
    faulty.lay("summary", 429, headers={"Retry-After": "Tue, 30 Jun 2026 00:00:01 GMT"}, times=1)
    [reply] = get(faulty.address, PAGE)
    assert "See more" in reply.body
    assert next(b.at - a.at for a, b in pairwise(faulty.asked("summary"))) >= 1


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ({"status": 429, "headers": {"Retry-After": "3600"}}, "asks for a pause of 60 minutes"),
        ({"status": 503}, "answered 503"),
        ({"status": 403}, "answered 403"),
        ({"status": 403, "headers": {"cf-mitigated": "challenge"}}, "answers with a bot check"),
        ({"status": 503, "body": "Verify you are human"}, "answers with a bot check"),
        ({"body": "x" * 2000}, "is larger than"),
        ({"delay": 5}, "timed out after 0.5 seconds"),
    ],
)
def test_a_lasting_failure_names_the_host_and_the_cause(faulty, monkeypatch, fault, told):
    monkeypatch.setattr(http_client, "LARGEST_PAGE", 1000)
    faulty.lay("summary", **fault)
    with pytest.raises(SiteError, match=f"status.nimbrel.example.* {told}"):
        get(faulty.address, PAGE, timeout_seconds=0.5 if "delay" in fault else 20)


def test_a_very_long_header_is_read(faulty):
    faulty.lay("summary", 200, "fine", {"Content-Security-Policy": "img-src " + "x" * 30_000})
    assert get(faulty.address, PAGE)[0].body == "fine"


def test_a_redirect_is_followed_only_to_the_same_page(faulty):
    faulty.lay("old.example/summary", 301, headers={"Location": PAGE})
    faulty.lay("old.example/feed", 301, headers={"Location": "/old.example/"})
    assert get(faulty.address, "https://old.example/summary")[0].url == PAGE
    with pytest.raises(MovedError, match=r"redirects to https://old\.example/$"):
        get(faulty.address, "https://old.example/feed")


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1:9", "[::1]"])
def test_a_site_cannot_send_the_crawler_to_this_machine(host):
    assert not is_same_page(PAGE, f"http://{host}/summary")
