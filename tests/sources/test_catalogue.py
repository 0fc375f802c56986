"""Vendors by name, sources with sites of several kinds, and sites that show only what is new."""

import json
from datetime import timedelta

import pytest

from cloudir.dataset.events import assign_posts
from cloudir.settings import load_settings
from cloudir.settings.sources import CATALOGUE, SourceSettings
from cloudir.sources.storage import crawled_sources, reparse
from cloudir.validation.checks import check, check_incidents

FEED = '[sources.shop]\nkind = "feed"\nurls = ["https://shop.example/feed"]'
AWS = """[sources.aws]
kind = "aws"
urls = ["https://health.aws.amazon.com/health/status"]
other_sites = [{ kind = "aws_archive", url = "https://status.aws.amazon.com" }]"""


def show_feed(faulty, *days_ago):
    """An entry on each of those days before the site's today, with its page on another host."""
    moments = [faulty.today - timedelta(days) for days in days_ago]
    items = "".join(
        f"<item><title>Down</title><link>https://blog.example/{at:%F}</link>"
        f"<pubDate>{at:%a, %d %b %Y %T} GMT</pubDate><description>It was.</description></item>"
        for at in moments
    )
    faulty.lay("shop.example/feed", 200, f'<rss version="2.0"><channel>{items}</channel></rss>')


def show_aws(faulty, *posts):
    """Each post is a service, the hour of its one update, and that update's text."""
    archive = [
        {"service": service, "summary": f"Errors in {service}", "status": "1"}
        | {"date": str(1488268800 + hour * 3600), "description": text}
        for service, hour, text in posts
    ]
    faulty.lay(
        "status.aws.amazon.com/data.json", 200, json.dumps({"archive": archive, "current": []})
    )
    faulty.lay("s3.amazonaws.com/historyevents.json", 200, "{}")


def test_every_vendor_is_off_until_it_is_named(configure):
    assert not CATALOGUE.keys() & load_settings().sources.keys()
    sources = crawled_sources(configure("\n".join(f"[sources.{name}]" for name in CATALOGUE)))
    assert all(sources[name].sites and sources[name].enabled for name in CATALOGUE)


@pytest.mark.parametrize(
    "entry",
    [{"allow_models": ["m"]}, {"kind": "feed", "urls": ["https://own.example/feed"]}],
)
def test_an_entry_that_already_meant_something_takes_nothing_from_the_catalogue(entry):
    assert SourceSettings(**entry).with_catalogue("aws") == SourceSettings(**entry)


def test_a_private_source_with_a_vendors_name_is_never_crawled(
    configure, store, faulty, fetch, stored, cloudir
):
    with store.transaction() as session:
        row = {"source": "slack", "kind": "imported", "vendor": "slack", "private": True}
        session.append("sources", [row])
    configure("[sources.slack]")
    assert fetch("slack") == []
    assert "never crawled" in cloudir("crawl", "--source", "slack").err
    assert faulty.log == []
    assert stored("FROM internal.sources") == [("slack", "imported", "slack", True, [])]
    assert "[sources.aws]" in cloudir("crawl", "--source", "aws").err


def test_posts_for_each_service_are_one_event_and_other_languages_make_no_item(
    configure, faulty, fetch, store, stored
):
    told = "We saw many errors when customers tried to use this service, and it is over now."
    german = "Wir haben viele Fehler gesehen, als die Kunden diesen Dienst nutzen wollten."
    show_aws(
        faulty,
        ("disks-us-east-9", 0, told),
        ("queues-us-east-9", 1, f"{german} {german}"),
        ("queues-eu-west-9", 1, told),
        ("mail-us-east-9", 9, german),
    )
    settings = configure(AWS)
    assert fetch("aws") == []
    assert check_incidents(store) == []
    assign_posts(store)
    assert dict(stored("SELECT split_part(incident_id, '_', 1), stage FROM incidents")) == {
        "disks-us-east-9": "no_answer",
        "queues-us-east-9": "duplicate",
        "queues-eu-west-9": "no_answer",
        "mail-us-east-9": "not_english",
    }
    main = "SELECT incident_id[:9] FROM internal.posts WHERE is_main ORDER BY 1"
    assert stored(main) == [("disks-us-",), ("queues-eu",)]
    assert reparse(store, "aws", crawled_sources(settings)["aws"]) == []
    assert reparse(store, "aws", SourceSettings(**CATALOGUE["aws"])) == []  # with no archive


def test_an_archive_may_be_silent_or_gone_but_a_feed_may_not(configure, faulty, fetch, store):
    configure(f"{AWS}\n{FEED}")
    faulty.lay("historyevents.json", 200, "{}")
    assert [problem.failed for problem in fetch("aws")] == [False]
    show_aws(faulty, *(("disks", 24 * day, "Errors.") for day in range(6)))
    show_feed(faulty, *range(100, 106))
    assert fetch("aws", "shop") == []
    assert [(each.subject, each.kind) for each in check(store, "sources")] == [("shop", "stale")]


def test_a_window_accumulates_and_a_gap_is_reported(configure, faulty, fetch, stored):
    configure(FEED)
    for days_later, shown in [(0, (1, 2)), (5, (1, 6))]:
        faulty.today += timedelta(days_later)
        show_feed(faulty, *shown)
        assert fetch("shop") == []
    faulty.today += timedelta(10)
    show_feed(faulty, 1, 2)
    [gap] = fetch("shop")
    assert not gap.failed
    assert "from 2026-07-05 to 2026-07-13 were missed" in gap.message
    assert fetch("shop") == []
    assert stored("SELECT state, problem, incidents FROM source_health") == [("ok", gap.message, 5)]
    show_feed(faulty)
    assert "no longer lists any incident" in fetch("shop")[0].message
