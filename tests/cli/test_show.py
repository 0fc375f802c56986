import pytest

from tests.support.accounts import CAUSE, REPORT, SUMMARY, TITLE, add_reports, curate


@pytest.fixture
def show(cloudir, configure, store):
    add_reports(store, {"one": REPORT, "mute": f"[bold]{TITLE}\x1b[2J\n{SUMMARY}", "both": REPORT})
    add_reports(store, {"both": REPORT}, source="other")
    curate(configure())
    store.publish()
    return lambda *arguments: cloudir("show", *arguments)


def test_it_names_the_spans_the_labeller_and_the_items(show):
    text = " ".join(show("one").out.split())
    assert f"«root_cause» {CAUSE} «mitigation»" in text
    assert "Label: auto, by rules, version" in text
    assert "Reference: An expired certificate on the thumbnail proxy." in text


def test_spans_are_coloured_in_a_terminal(show, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[31mThis" in show("one").out


def test_it_says_why_there_is_no_item_and_keeps_text_as_text(show):
    text = show("mute").out
    assert "root_cause: no item. The default labeller found no specific cause." in text
    assert "[bold]" in text
    assert "\x1b" not in text


def test_an_unknown_or_ambiguous_id_is_explained(show):
    unknown, ambiguous = show("nope"), show("both")
    assert (unknown.code, ambiguous.code, show("both", "--source", "other").code) == (2, 2, 0)
    assert "No incident or item has the id 'nope'" in unknown.err
    assert "acme, other. Choose one with --source" in ambiguous.err


def test_an_items_id_shows_each_models_first_answer(evaluated, cloudir, sql):
    [(item, answer)] = sql(
        "SELECT item_id, text FROM predictions WHERE model = 'constant' AND rank = 1 LIMIT 1"
    )
    assert f"constant (zero-shot): {answer}" in " ".join(cloudir("show", item).out.split())
