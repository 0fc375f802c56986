"""What the site says of the scores."""

import json

from cloudir.publishing.changes import latest_moves
from cloudir.publishing.site import trends, writer
from cloudir.publishing.site.boards import front_files, live_files
from cloudir.store.engine import run
from tests.support.answers import add_answers
from tests.support.publishing import parsed, rendered, texts_in


def test_the_board_has_the_commands_numbers(published, cloudir):
    rows = json.loads(cloudir("leaderboard", "--format", "json").out)
    expected = [
        (r["task"], r["mode"], r["model"], "{top1:.1f} {top1_low:.1f}–{top1_high:.1f}".format(**r))
        for r in rows
        if (r["source"], r["metric"]) == ("all", "match")
    ]
    page = parsed(published / "site" / "index.html")
    shown = [
        (board["data-task"], board["data-mode"], row.th.contents[0].strip(), row("td")[1].text)
        for board in page.select(".board")
        for row in board.select("tbody tr")
    ]
    assert len(shown) == 16
    assert shown == expected
    assert texts_in(page, ".chart li b") == [score.split()[0] for *_, score in expected]
    costs = {row.th.contents[0].strip(): row("td")[-1].text for row in page.select("tbody tr")}
    assert (costs["constant"], "$" in costs["stand-in"]) == ("–", True)


def test_the_first_screen_says_who_leads_and_whether_that_could_be_chance(crawled, sql):
    def root_cause():
        page = rendered(crawled, front_files, None)["index.html"]
        return texts_in(page.select_one(".leader"), ".top p, li")

    def cut_once(item):
        return [item.reference.rsplit(" ", 3 * (item.incident_id == "qf01"))[0]]

    add_answers("constant", lambda item: ["Xyzzy"], is_baseline=True)
    add_answers("partial", lambda item: [item.reference] * (item.incident_id == "qf01"))
    assert root_cause() == [
        "No model is ranked yet. Best baseline: constant",
        "ROUGE-L score 0.0",
        "partial has answered only 1 incident.",
    ]
    add_answers("oracle", lambda item: [item.reference])
    add_answers("mute", lambda item: ["Plugh"])
    assert root_cause() == [
        "Leader oracle",
        "ROUGE-L score 100.0",
        "100.0 points above the best baseline, which scores 0.0 More than chance",
        "100.0 points above the next model, mute More than chance",
    ]
    add_answers("close", cut_once)
    assert root_cause()[-1].endswith("above the next model, close Could be chance")

    example = rendered(crawled, front_files, None)["index.html"].select_one("#example")
    newest = "SELECT input, reference FROM items WHERE task = 'root_cause' ORDER BY started_at DESC"
    told, reference = sql(newest)[0]
    assert [each.text for each in example.select(".passage p + p")] == [told, reference]
    assert texts_in(example, ".answer") == [reference, "Xyzzy"]


def test_a_model_behind_a_baseline_is_not_called_the_leader(crawled):
    add_answers("copycat", lambda item: [item.reference], is_baseline=True)
    add_answers("mute", lambda item: ["Plugh"])
    card = rendered(crawled, front_files, None)["index.html"].select_one(".leader")
    assert texts_in(card, ".top p, li")[::2] == [
        "Best model, behind a baseline mute",
        "100.0 points below the best baseline, which scores 100.0 More than chance",
    ]


def test_trends_with_examples_score_the_baselines_on_the_models_items(
    crawled, cloudir, monkeypatch
):
    def right_in_the_test_split(item):
        return [item.reference if item.split == "test" else "Xyzzy"]

    monkeypatch.setattr(trends, "_FEWEST_IN_A_QUARTER", 1)
    add_answers("constant", right_in_the_test_split, is_baseline=True)
    add_answers("learner", lambda item: [item.reference], mode="icl", dollars=0.001)
    panel = rendered(crawled, trends.files)["trends.html"].select_one("[data-mode=icl]")
    assert texts_in(panel, "tbody th") == ["learner", "constant"]
    assert set(texts_in(panel, "tbody td")) == {"100.0"}
    months = cloudir("leaderboard", "--by", "month", "--mode", "icl", "--format", "json")
    assert {(row["model"], row["top1"]) for row in json.loads(months.out)} == {
        ("learner", 100),
        ("constant", 100),
    }


def test_without_match_the_site_says_so_and_no_score_counts_as_moved(published, store):
    assert not parsed(published / "site" / "index.html").select("#fallback")
    with store.transaction() as session:
        run(session.connection, "DELETE FROM internal.pair_scores WHERE signature LIKE 'match%'")
    store.publish()
    writer.write(published)
    page = parsed(published / "site" / "index.html")
    assert page.select_one("#fallback").text.startswith("Ranked by ROUGE-L")
    assert texts_in(page, ".leader:not([hidden]) .top p + p small") == ["ROUGE-L score"] * 2
    assert {(move["metric"], move["change"]) for move in latest_moves(store)} == {
        ("rouge_l", "new")
    }


def test_the_site_offers_a_balanced_board_where_sources_can_be_balanced(published, monkeypatch):
    assert "weighed equally" not in parsed(published / "site" / "index.html").form.text
    monkeypatch.setattr("cloudir.analysis.board.FEWEST_ITEMS", 5)
    page = rendered(published, live_files)["boards/all.balanced/match.html"]
    assert "weighed equally" in page.summary.text
    assert "Weighing the same: nimbrel, orvane, quillforge." in page.select_one(".board").text
