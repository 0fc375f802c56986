"""The site's files: what they hold, and how they are replaced."""

import re
import shlex
from urllib.parse import urlsplit

import pytest

from cloudir.dataset.items import bring_up_to_date
from cloudir.publishing.changes import latest_moves, recent_publications
from cloudir.publishing.site import writer
from cloudir.publishing.site.folder import Section, replace_site
from cloudir.publishing.site.pages import incident_path
from cloudir.records import Finding
from cloudir.store.appends import append_labels
from cloudir.store.engine import run
from cloudir.validation.checks import check
from tests.support.accounts import typed
from tests.support.answers import add_answers
from tests.support.publishing import SECRET, files_with, parsed, texts_in


def test_a_private_source_is_nowhere(site, published_once):
    assert files_with(SECRET, published_once / "store")
    assert files_with(SECRET, site) == []


def test_pages_load_only_their_own_files_and_hold_no_inline_code(site):
    for path in site.rglob("*.html"):
        page = parsed(path)
        assert not page.select("style, [style], script:not([src]), iframe"), path
        assert not [name for tag in page() for name in tag.attrs if name.startswith("on")], path
        for tag in page.select("[src], [href]"):
            address = urlsplit(tag.get("src") or tag["href"])
            if address.scheme:
                assert (tag.name, address.scheme) == ("a", "https"), path
            else:
                target = (path.parent / (address.path or path.name)).resolve()
                assert target.is_file(), (path, address.path)
                assert target.is_relative_to(site.resolve())


def test_the_validation_page_shows_the_last_results_and_no_private_finding(published, store):
    def after_checking(rows):
        with store.transaction() as session:
            run(session.connection, f"CREATE OR REPLACE VIEW scores AS {rows}")
        problems = check(store, "scores")
        store.publish()
        writer.write(published)
        return problems, parsed(published / "site" / "data-docs" / "index.html")

    rows = f"""FROM (VALUES ('quillforge', '<b>low', -1.0), ('{SECRET}', 'lower', -2.0))
        AS t(source, model, top1), (SELECT 'bleu4' AS metric, 5.0 AS top5)"""
    problems, page = after_checking(rows)
    assert {problem.subject for problem in problems} == {"quillforge", SECRET}
    assert [each.contents[0].strip() for each in page("h2")] == [
        "Incidents", "Items", "Scores", "Sources",
    ]  # fmt: skip
    assert texts_in(page("ul")[2], "li") == [
        "met Every score must be a number",
        "met No score may lie above 100",
        "not met No score may lie below 0",
        "met Top5 must not lie below Top1",
    ]
    [finding] = page("section")[2].select(".finding")
    assert finding.text.startswith("quillforge: <b>low has a bleu4 score of -1.0")
    assert "lower" not in page.text
    assert files_with(SECRET, published / "site") == []

    _, page = after_checking(f"SELECT * REPLACE (1.0 AS top1) {rows}")
    assert texts_in(page("ul")[2], ".tag") == ["met"] * 4
    assert "<b>low" not in page.text


def test_an_empty_home_has_a_site_that_says_so(home):
    writer.write(home)
    assert "No model has been scored yet" in (home / "site" / "index.html").read_text()
    assert "Nothing has been checked" in (home / "site" / "data-docs" / "index.html").read_text()
    assert "There is no public item yet" in (home / "site" / "dataset.html").read_text()


def test_a_quiet_night_draws_nothing_and_says_that_nothing_changed(published, store):
    board = published / "site" / "index.html"
    before = board.stat().st_mtime_ns
    assert {move["change"] for move in latest_moves(store)} == {"new"}
    writer.write(published)
    assert board.stat().st_mtime_ns == before
    assert latest_moves(store) == []
    newest = parsed(published / "site" / "changes.html").select_one(".publication")
    assert "No item and no score changed" in newest.text


def test_the_changes_page_lists_what_changed(published, store):
    with store.transaction() as session:
        run(
            session.connection,
            "UPDATE internal.labels SET excluded = 'odd' WHERE incident_id = '../odd?id'",
        )
        run(
            session.connection,
            """UPDATE internal.pair_scores SET score = 99 WHERE answer_hash IN (
                SELECT answer_hash FROM internal.answers JOIN internal.questions USING (request)
                WHERE model = 'stand-in' AND mode = 'zero-shot')""",
        )
    store.publish()
    gone = published / "site" / incident_path("quillforge", "../odd?id")
    assert gone.exists()
    writer.write(published)
    moves = {(m["task"], m["mode"], m["model"]): m for m in latest_moves(store)}
    move = moves["mitigation", "zero-shot", "stand-in"]
    assert (move["change"], move["rank"], move["top1"]) == ("up", 1, 99)
    assert move["rank_before"] > 1
    newest = parsed(published / "site" / "changes.html").select_one(".publication")
    assert "Items 1 removed" in newest.text
    steps = re.findall(r"(\S+) → ([\d.]+)", newest.text)
    assert (str(move["rank_before"]), "1") in steps
    assert all(before != after for before, after in steps)
    assert not newest.select("a")
    assert not gone.exists()


def test_a_failure_leaves_the_old_site_whole(tmp_path):
    def failing():
        yield "index.html", "new"
        raise OSError("No space left on device")

    site = tmp_path / "site"
    replace_site(site, {"section": Section("1", lambda: [("index.html", "old")])})
    with pytest.raises(OSError, match="No space"):
        replace_site(site, {"section": Section("2", failing)})
    assert (site / "index.html").read_text() == "old"
    assert list(tmp_path.iterdir()) == [site]


def test_an_unchanged_section_is_made_again_only_if_a_file_of_it_is_lost(tmp_path):
    site = tmp_path / "site"
    for text, expected in [("first", "first"), ("second", "first")]:
        replace_site(site, {"section": Section("1", lambda text=text: [("a/page.html", text)])})
        assert (site / "a" / "page.html").read_text() == expected
    (site / "a" / "page.html").unlink()
    replace_site(site, {"section": Section("1", lambda: [("a/page.html", "third")])})
    assert (site / "a" / "page.html").read_text() == "third"


def test_a_merged_event_has_the_title_and_link_of_the_labelled_post(busy, store, sql, cloudir):
    [(post, event)] = sql(
        "SELECT incident_id, duplicate_of FROM incidents WHERE stage = 'duplicate'"
    )
    texts = {
        "symptoms": "Published pages returned errors for about a third of all visitors.",
        "root_cause": "A cache purge job deleted the routing table of the edge proxies.",
    }
    with store.transaction() as session:
        retitle = (
            f"UPDATE internal.revisions SET title = 'The other post' WHERE incident_id = '{post}'"
        )
        run(session.connection, retitle)
        append_labels(session, [typed("quillforge", post, **texts)])
    bring_up_to_date(store)
    store.publish()
    writer.write(busy)
    page = parsed(busy / "site" / incident_path("quillforge", event))
    link = page.find("a", string="The vendor's report")["href"]
    assert (page.h1.text, page.select_one("#id").text) == ("The other post", event)
    assert link.endswith(post)
    assert f"Address: {link}" in cloudir(*shlex.split(page.select_one("#command").text)[1:]).out


def test_an_incidents_page_gives_its_findings_as_text(busy, store, sql):
    [(source, event)] = sql(
        "SELECT source, incident_id FROM items WHERE source = 'quillforge' LIMIT 1"
    )
    found = Finding("logs", "The proxy logged <b>bad gateway</b>.")
    with store.transaction() as session:
        append_labels(session, [typed(source, event, findings=(found,))])
    bring_up_to_date(store)
    store.publish()
    writer.write(busy)
    page = parsed(busy / "site" / incident_path(source, event))
    assert page.select_one("ol li").text == f"logs {found.text}"


def test_a_source_has_its_state_and_one_plain_cause(crawled, store):
    refused = "http://127.0.0.1:9/history cannot be reached (refused). Check the address."
    with store.transaction() as session:
        run(session.connection, "UPDATE internal.sources SET sites = [] WHERE source = 'orvane'")
        fail = f"UPDATE internal.crawls SET error = '{refused}' WHERE source = 'quillforge'"
        run(session.connection, fail)
    store.publish()
    writer.write(crawled)
    rows = parsed(crawled / "site" / "sources.html").select("#sources li")
    assert [(row.b.text, *texts_in(row, ".tag, p")) for row in rows] == [
        ("Nimbrel Cloud", "OK"),
        ("Orvane", "Disabled", "It is not read now. Its incidents are kept."),
        ("Quillforge", "Failing", "The vendor's site could not be reached."),
    ]
    changes = parsed(crawled / "site" / "changes.html")
    assert texts_in(changes, ".events li > :first-child") == ["failing source Quillforge"]
    assert files_with("127.0.0.1", crawled / "site") == []


def test_only_invented_reports_are_called_so(published, store):
    page = parsed(published / "site" / "index.html")
    assert page.select("#invented")
    assert "real" not in page.select_one(".lede").text
    with store.transaction() as session:
        real = {"source": "orvane", "site": "https://status.example.org"}
        session.append("crawls", [real])
    store.publish()
    writer.write(published)
    assert "invented" not in (published / "site" / "index.html").read_text()


def test_a_new_release_has_its_page_at_once_and_hides_no_change(published, store, cloudir):
    created = cloudir("release", "create", "spring_1")
    page = parsed(published / "site" / "releases" / "spring_1.html")
    assert (
        rf"Release spring\_1, sha256:{created.out.split()[-1]}" in page.select_one("#bibtex").text
    )
    assert page.select_one("#bibtex").text.startswith("@misc{cloudir-live-spring_1,")
    assert not page.select("#filters, [src$='filters.js']")
    assert len(recent_publications(store, 5)) == 1

    def events():
        cards = parsed(published / "site" / "changes.html").select(".card")
        return [texts_in(card, ".events li") for card in cards]

    assert events() == [["new release spring_1"], []]
    writer.write(published)
    writer.write(published)
    assert events() == [[], ["new release spring_1"], []]


def test_the_changes_page_tags_baselines_and_unranked_models(crawled, cloudir):
    writer.write(crawled)
    add_answers("stock", lambda item: ["Xyzzy"], is_baseline=True)
    add_answers("partial", lambda item: [item.reference] * (item.incident_id == "qf01"))
    add_answers("whole", lambda item: [item.reference])
    assert cloudir("site").out == f"{crawled / 'site' / 'index.html'}\n"
    assert "whole" in texts_in(parsed(crawled / "site" / "index.html"), ".top strong")
    writer.write(crawled)
    moves = texts_in(parsed(crawled / "site" / "changes.html"), ".moves li > :first-child")
    assert set(moves) == {"whole new", "stock baseline new", "partial unranked new"}


def test_the_growth_chart_has_a_line_for_each_task(site):
    page = parsed(site / "dataset.html")
    lines = {line.title.text: line.polyline["points"].split()[-1] for line in page.select("g g")}
    heights = {task: float(end.split(",")[1]) for task, end in lines.items()}
    causes, mitigations = map(int, texts_in(page, "tfoot td")[1:3])
    assert causes != mitigations
    assert heights["Root cause"] / heights["Mitigation"] == pytest.approx(
        causes / mitigations, 0.01
    )
