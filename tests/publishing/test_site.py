"""The site's files: what they hold, and how they are replaced."""

import json
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup

from cloudir.publishing.changes import latest_moves
from cloudir.publishing.site import writer
from cloudir.publishing.site.boards import live_files
from cloudir.publishing.site.folder import Section, replace_site
from cloudir.publishing.site.pages import incident_path
from cloudir.store.engine import run
from cloudir.store.snapshot import reading
from cloudir.validation.checks import check
from tests.support.publishing import SECRET, files_with


def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "lxml")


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
                assert (tag.name, address.scheme) in {("a", "https"), ("link", "data")}, path
            else:
                target = (path.parent / address.path).resolve()
                assert target.is_file(), (path, address.path)
                assert target.is_relative_to(site.resolve())


def test_the_board_has_the_commands_numbers(published, cloudir):
    rows = json.loads(cloudir("leaderboard", "--format", "json").out)
    expected = [
        (
            r["task"],
            r["mode"],
            r["model"],
            f"{r['top1']:.1f} {r['top1_low']:.1f}–{r['top1_high']:.1f}",
        )
        for r in rows
        if (r["source"], r["metric"]) == ("all", "match")
    ]
    shown = [
        (panel["data-task"], panel["data-mode"], row.th.contents[0].strip(), row("td")[1].text)
        for panel in parsed(published / "site" / "index.html").select(".panel:not([hidden])")
        for row in panel.select("tbody tr")
    ]
    assert len(shown) == 16
    assert shown == expected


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
    assert [each.text for each in page("ul")[2]("li")] == [
        "met Every score must be a number",
        "met No score may lie above 100",
        "not met No score may lie below 0",
        "met Top5 must not lie below Top1",
    ]
    [finding] = page.select("ul:nth-of-type(3) + .finding")
    assert finding.text.startswith("quillforge: <b>low has a bleu4 score of -1.0")
    assert "lower" not in page.text
    assert files_with(SECRET, published / "site") == []

    _, page = after_checking(f"SELECT * REPLACE (1.0 AS top1) {rows}")
    assert [each.span.text for each in page("ul")[2]("li")] == ["met"] * 4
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
    night = (
        "import sys, pathlib; from cloudir.publishing.site.writer import write;"
        "write(pathlib.Path(sys.argv[1])); print('matplotlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", night, published]).strip() == b"False"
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
    move = moves["root_cause", "zero-shot", "stand-in"]
    assert (move["change"], move["rank"], move["top1"]) == ("up", 1, 99)
    assert move["rank_before"] > 1
    newest = parsed(published / "site" / "changes.html").select_one(".publication")
    assert "0 added, 0 changed, 1 removed" in newest.text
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


def test_without_match_the_site_says_so_and_no_score_counts_as_moved(published, store):
    assert not parsed(published / "site" / "index.html").select("#fallback")
    with store.transaction() as session:
        run(session.connection, "DELETE FROM internal.pair_scores WHERE context <> ''")
    store.publish()
    writer.write(published)
    page = parsed(published / "site" / "index.html")
    assert page.select_one("#fallback").text.startswith("Ranked by ROUGE-L")
    assert {panel["data-metric"] for panel in page.select(".panel:not([hidden])")} == {"rouge_l"}
    assert {(move["metric"], move["change"]) for move in latest_moves(store)} == {
        ("rouge_l", "new")
    }


def test_the_site_offers_a_balanced_board_where_sources_can_be_balanced(published, monkeypatch):
    assert "all, balanced" not in parsed(published / "site" / "index.html").form.text
    monkeypatch.setattr("cloudir.analysis.board.FEWEST_ITEMS", 5)
    with reading(published) as session:
        page = BeautifulSoup(next(iter(live_files(session)))[1], "lxml")
    assert "all, balanced" in page.form.text
    panel = page.select_one('.panel[data-source="all, balanced"]')
    assert "Weighing the same: nimbrel, orvane, quillforge." in panel.text
