"""`cloudir sources probe`, and the catalogue in `cloudir sources`."""

import json
import re
import tomllib
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent / "examples"


def example(name):
    return (EXAMPLES / f"{name}.page").read_text(encoding="utf-8").partition("\n")[2]


def entries_in(output):
    return tomllib.loads(output.partition("\n\n")[2])["sources"]


def test_a_site_is_found_from_any_of_its_pages_and_nothing_is_stored(cloudir, home, faulty):
    result = cloudir("sources", "probe", " status.quillforge.example/incidents/qf01#top ")
    assert re.search("Of its 10 newest incidents, [5-8] would give items", result.out)
    assert entries_in(result.out) == {
        "quillforge": {"kind": "statuspage", "urls": ["https://status.quillforge.example"]}
    }
    assert len(faulty.log) <= 16
    assert [path.name for path in home.iterdir()] == ["cloudir.toml"]


@pytest.mark.parametrize(
    ("path", "page", "kind", "site"),
    [
        ("/api/v2/incidents.json", "incidentio/empty-update", "incidentio", ""),
        ("/index.json", "betterstack/out-of-order", "betterstack", ""),
        ("/news.rss", "feed/cstate", "feed", "/news.rss"),
    ],
)
def test_each_kind_is_told_apart(cloudir, home, faulty, path, page, kind, site):
    faulty.lay("shop.example", 200, '<link type="application/rss+xml" href="/news.rss">')
    faulty.lay(path, 200, example(page))
    assert entries_in(cloudir("sources", "probe", "https://shop.example/").out) == {
        "shop": {"kind": kind, "urls": [f"https://shop.example{site}"]}
    }


def test_a_catalogue_vendor_needs_only_its_name(cloudir, home, faulty):
    faulty.lay("historyevents.json", 200, example("aws/history"))
    assert entries_in(cloudir("sources", "probe", "health.aws.amazon.com").out) == {"aws": {}}


@pytest.mark.parametrize(
    ("status", "body", "told"),
    [
        (200, "<p>Hello</p>", "is not a kind of site that can be read"),
        (200, "<title>Just a moment...</title>", "answers with a bot check"),
        (403, "<p>No</p>", "answered 403"),
        (200, "User-agent: *\nDisallow: /", "robots.txt disallows"),
    ],
)
def test_a_site_that_cannot_be_read_gets_a_plain_message(cloudir, home, faulty, status, body, told):
    faulty.lay("shop.example", status, body)
    result = cloudir("sources", "probe", "https://shop.example")
    assert (result.code, result.out) == (1, "")
    assert told in result.err


def test_the_list_shows_which_vendors_are_on(cloudir, configure):
    configure("[sources.aws]")
    rows = json.loads(cloudir("sources", "--format", "json").out)
    shown = {row["source"]: (row["kind"], row["enabled"], row["private"]) for row in rows}
    assert (shown["aws"], shown["slack"]) == (("aws", True, False), ("slack", False, False))
