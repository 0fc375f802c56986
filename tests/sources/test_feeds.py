"""The shapes that feeds give an entry, and when one counts as resolved."""

from datetime import UTC, datetime

import pytest

from cloudir.sources.kind import Document, load_kind

FEED = "https://status.example/rss"


def read(body="It broke.", title="Down", day="Mon, 02 Mar 2026", more=""):
    item = (
        f"<item><guid>1</guid><title>{title}</title><pubDate>{day} 12:00:00 GMT</pubDate>{more}"
        f"<description><![CDATA[{body}]]></description></item>"
    )
    page = f'<rss version="2.0"><channel>{item}</channel></rss>'
    [incident] = load_kind("feed").parse(Document(FEED, page, datetime(2026, 6, 30, tzinfo=UTC)))
    return incident


def post(status, text="It broke.", stamp=""):
    return f"<p><small>{stamp}</small><br><strong>{status}</strong> - {text}</p>"


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("form", ["Mar 2, {}:00:00 GMT+0", "March 02, 2026 {}:00 UTC"])
def test_a_timeline_under_a_list_of_facts_is_read_in_either_order(step, form):
    posts = [
        post("Investigating", "Ferries cannot be booked..", form.format(10)),
        post("Resolved", "They can again.", form.format(11)),
    ]
    facts = "<p><b>Type:</b> Incident</p><p><b>Affected Components:</b> Booking</p>"
    assert read(facts + "".join(posts[::step])).report == (
        "Down\n\n[2026-03-02 10:00 UTC] investigating\nFerries cannot be booked."
        "\n\n[2026-03-02 11:00 UTC] resolved\nThey can again."
    )


def test_updates_with_no_times_run_newest_first():
    incident = read("<p><b>Resolved</b> — <p>Up.</p></p><p><b>Identified</b> — <p>A fuse.</p></p>")
    assert [update.status for update in incident.updates] == ["identified", "resolved"]
    assert incident.report.endswith("resolved\nUp.")
    assert not incident.is_open


@pytest.mark.parametrize(
    "entry",
    [
        {"body": post("Investigating") + post("Resolved")},
        {"body": post("Acknowledged")},
        {
            "body": post("Reopened", stamp="Mar 2, 11:00 UTC")
            + post("Resolved", "", "Mar 2, 9:00 UTC")
        },
        {"body": "<p>Mar 2, 11:00 UTC</p><p>We are on it.</p>"},
        {"body": "<b>Status: Being looked at</b><br>It broke."},
        {"body": "<p>A planned event</p>" + post("Scheduled", stamp="Mar 2, 11:00 UTC")},
        {"body": post("Monitoring"), "day": "never"},
        {"title": "[Investigating] Down"},
        {"more": "<category>Planned</category>"},
        {"title": "Postmortem", "day": "Mon, 02 Nov 2026"},
        {"body": "Wir untersuchen das Problem."},
        {"title": "March 2: Down"},
        {"body": "<p>[Initial message]</p><p>We are looking for the root cause.</p>"},
    ],
)
def test_what_is_open_planned_or_not_understood_is_not_resolved(entry):
    assert (read(**entry).status, read(**entry).ended_at) == ("open", None)


@pytest.mark.parametrize(
    "entry",
    [
        {"title": "February 9: Ferries were late"},
        {"title": "Post-mortem of the late ferries"},
        {"body": "<h2>Root cause</h2><p>A fuse.</p>"},
        {"more": "<category>Incident reports</category>"},
    ],
)
def test_a_write_up_needs_no_status(entry):
    assert read(**entry).status == "resolved"


@pytest.mark.parametrize(
    ("entry", "started"),
    [
        ({"body": post("Resolved", stamp="Feb 29, 09:57 UTC")}, "2024-02-29 09:57"),
        ({"body": post("Resolved", stamp="Mar 1, 24:00 UTC")}, "2026-03-02 12:00"),
        ({"more": "<link>https://[your-site]/1</link>"}, "2026-03-02 12:00"),
        ({"title": "Fire &#55357;&#xDD25; &#99999999;"}, "2026-03-02 12:00"),
        ({"title": "February 9: Ferries were late (09:16UTC)"}, "2026-02-09 09:16"),
        ({"title": "Dec 28: Ferries were late"}, "2025-12-28 00:00"),
    ],
)
def test_an_odd_entry_is_read_and_gets_its_own_day(entry, started):
    assert f"{read(**entry).started_at:%F %R}" == started
