"""`examples/KIND/NAME.page` is an address and then a page; `NAME.json` is what it must give."""

import html
import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from cloudir.errors import BadInputError
from cloudir.records import Incident
from cloudir.settings.sources import kind_names
from cloudir.sources.kind import Document, load_kind
from cloudir.sources.report import nearest_year, to_minute

EXAMPLES = Path(__file__).parent / "examples"
TODAY = datetime(2026, 6, 30, tzinfo=UTC)


@pytest.mark.parametrize("kind", kind_names())
def test_every_kind_has_examples_and_parses_them(kind):
    pages = list((EXAMPLES / kind).glob("*.page"))
    assert pages, f"Add an example to {EXAMPLES / kind}; docs/sources.md shows how."
    for page in pages:
        url, _, body = page.read_text(encoding="utf-8").partition("\n")
        incidents = load_kind(kind).parse(Document(url, body, TODAY))
        records = TypeAdapter(list[Incident]).dump_python(incidents, mode="json")
        expected = json.loads(page.with_suffix(".json").read_text(encoding="utf-8"))
        found = [{key: a[key] for key in b} for a, b in zip(records, expected, strict=True)]
        assert found == expected, page.name


@pytest.mark.parametrize("kind", kind_names())
@pytest.mark.parametrize("body", ["", '{"new": "look"}', "<div>We have a new look.</div>"])
def test_no_kind_takes_an_unknown_page_for_a_quiet_one(kind, body):
    module = load_kind(kind)
    for link in module.entries("https://status.example", TODAY.date()):
        read = module.parse if link.holds == "incidents" else module.links
        with pytest.raises((ValueError, KeyError, TypeError)):
            read(Document(link.url, body, TODAY))


@pytest.mark.parametrize(
    ("example", "old", "new"),
    [
        ("aws/history", "[", '[{"arn": null},'),
        ("aws_archive/past-midnight", '"archive": [', '"archive": [{"date": "soon"},'),
        ("azure/reviews", "<div", '<div class="incident-history-item"></div><div'),
        ("betterstack/out-of-order", '"included": [', '"included": [{"type": "status_report"},'),
        ("incidentio/empty-update", '"incidents": [', '"incidents": [null,'),
        ("slack/history", "[", '[{"id": 1},'),
    ],
)
def test_one_bad_entry_costs_only_itself(example, old, new, caplog):
    kind = load_kind(example.partition("/")[0])
    url, _, body = (EXAMPLES / f"{example}.page").read_text(encoding="utf-8").partition("\n")
    spoilt = body.replace(old, new, 1)
    assert kind.parse(Document(url, spoilt, TODAY)) == kind.parse(Document(url, body, TODAY))
    assert "left out 1 of its entries" in caplog.text


def test_a_feed_that_is_only_a_file_name_is_not_opened(tmp_path):
    (tmp_path / "feed").write_text('<rss version="2.0"><channel/></rss>')
    with pytest.raises(ValueError, match="not an Atom or RSS feed"):
        load_kind("feed").parse(Document("https://status.example", str(tmp_path / "feed"), TODAY))


def test_entries_that_all_link_to_the_front_page_stay_apart():
    link = "<link>https://status.example/</link>"
    items = "".join(f"<item><title>{title}</title>{link}</item>" for title in ("Down", "Slow"))
    body = f'<rss version="2.0"><channel>{link}{items}</channel></rss>'
    assert len(load_kind("feed").parse(Document("https://status.example/rss", body, TODAY))) == 2


@given(st.datetimes(datetime(2020, 1, 1), datetime(2030, 1, 1)), st.integers(-120, 120))  # noqa: DTZ001
def test_a_time_with_no_year_gets_the_year_of_a_nearby_day(naive, days):
    moment = to_minute(naive.replace(tzinfo=UTC))
    assert nearest_year(f"{moment:%b %d, %H:%M} UTC", moment + timedelta(days)) == moment


def history_links(start, incidents=(), note="", as_page=False):
    history = {
        "page_status": {"page": {"created_at": "2025-02-10T00:00:00Z"}},
        "start_time": f"{start}T00:00:00Z",
        "months": [{"name": "April", "year": 2026, "incidents": list(incidents)}],
    }
    body = json.dumps(history)
    if as_page:
        body = f'<div data-react-class="HistoryIndex" data-react-props="{html.escape(body)}"></div>'
    document = Document("https://status.example/history?page=3", body, TODAY, note)
    return load_kind("statuspage").links(document)


def test_a_history_ends_at_its_creation_or_a_repeat_and_not_at_a_quiet_quarter():
    assert [link.url for link in history_links("2025-10-01")] == [
        "https://status.example/history?page=4"
    ]
    assert history_links("2025-01-01") == []
    assert history_links("2025-10-01", note="2025-10-01") == []


def test_the_history_page_gives_what_its_json_does():
    stamp = "Mar <var data-var='date'>30</var>, 23:00 - Apr <var data-var='date'>2</var>, 01:00 UTC"
    entries = [{"code": "a/../b", "timestamp": stamp}]
    links = history_links("2026-04-01", entries)
    assert links == history_links("2026-04-01", entries, as_page=True)
    assert links[0].url == "https://status.example/incidents/a%2F..%2Fb"
    assert links[0].day == date(2026, 4, 2)


@pytest.mark.parametrize(
    ("entry", "told"),
    [
        ('kind = "statuspag"\nurls = ["https://x.example"]', "Did you mean statuspage"),
        ('kind = "statuspage"', "a kind needs urls"),
        ('urls = ["https://x.example"]', "urls need a kind"),
        ('other_sites = [{ kind = "feed", url = "https://x.example" }]', "beside a first site"),
        ('[crawl]\ncontact = "me\\nX-Other: 1"', "on one line"),
    ],
)
def test_a_mistaken_entry_says_what_to_write(configure, entry, told):
    with pytest.raises(BadInputError, match=told):
        configure(f"[sources.x]\n{entry}")
