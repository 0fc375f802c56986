"""A configured model as the author of cases."""

import json

import pytest

from cloudir.errors import BadInputError
from tests.support.accounts import (
    CAUSE,
    FIX,
    REPORT,
    SUMMARY,
    TITLE,
    add_label,
    add_reports,
    curate,
    marked,
)
from tests.support.chat_server import ChatServer, error
from tests.support.labeller import APPROVAL, DRAFT, SEEN, is_check, writing

ITEMS = "SELECT task, tier, input, reference, failure_type FROM items ORDER BY task DESC"
TIERS = "SELECT DISTINCT tier FROM items"


@pytest.fixture
def server(store):
    add_reports(store, {"one": REPORT})
    with ChatServer(writing()) as running:
        yield running


@pytest.fixture
def appoint(configure, server):
    return lambda more="": configure(
        f'{server.entry("reader")}{more}\n[labelling]\nlabeller = "reader"'
    )


def with_text(part, text):
    return DRAFT | {part: DRAFT[part] | {"text": text}}


def test_its_case_is_the_items_and_rests_on_the_reports_sentences(appoint, sql):
    assert curate(appoint()) == []
    assert sql(ITEMS) == [
        (task, "model", SEEN, DRAFT[task]["text"], "infrastructure")
        for task in ("root_cause", "mitigation")
    ]
    assert sql("FROM findings") == [("acme", "one", 1, "metrics", "Uploads took over a minute.")]
    fields = "SELECT author, summary, root_cause, mitigation FROM labels"
    assert sql(fields) == [("reader", SUMMARY, CAUSE, FIX)]


def test_a_case_is_paid_for_once_and_a_report_that_says_nothing_never(appoint, server, store):
    add_reports(store, {"mute": f"{TITLE}\n{SUMMARY}"})
    settings = appoint()
    curate(settings)
    curate(settings)
    written, checked = server.requests
    assert written["response_format"]["type"] == "json_schema"
    assert written["messages"][1] == {"role": "user", "content": REPORT}
    assert checked["messages"][1]["content"].endswith(REPORT)


def test_a_report_that_people_have_written_is_not_sent(appoint, server):
    settings = appoint()
    add_label(settings, marked(REPORT, root_cause=CAUSE))
    curate(settings)
    assert server.requests == []


def test_the_check_is_told_what_the_code_found_and_mends_it(appoint, server, sql):
    dated = with_text("symptoms", f"{SEEN} It began at 09:15.")
    server.respond = writing(dated, APPROVAL | {"symptoms": DRAFT["symptoms"]})
    curate(appoint())
    assert '"09:15" is a date or a time of day' in server.requests[1]["messages"][1]["content"]
    assert sql("SELECT DISTINCT tier, input FROM items") == [("model", SEEN)]


def test_the_check_can_hold_an_item_and_take_one_away(appoint, server, sql):
    review = {"hold_root_cause": "It contradicts itself.", "mitigation": {"text": "", "quotes": []}}
    server.respond = writing(review=APPROVAL | review)
    curate(appoint())
    assert sql(ITEMS) == []
    assert sql("SELECT reason FROM annotation_queue") == [("held",)]


@pytest.mark.parametrize(
    "draft",
    [
        json.dumps(DRAFT)[:-20],
        '{"root_cause": 7}',
        "",
        DRAFT | {"root_cause": {"text": "The proxy was hit.", "quotes": ["a solar flare hit"]}},
        with_text("root_cause", "Visit my shop for cheap hats."),
        with_text("root_cause", CAUSE),
        with_text("symptoms", f"On 2 May, r{SEEN[1:]}"),
        with_text("symptoms", SEEN.replace("9%", "90%")),
        with_text("symptoms", f"{SEEN} The thumbnail proxy's certificate had expired."),
        with_text("symptoms", f"{SEEN} " * 10),
        DRAFT | {"findings": [DRAFT["root_cause"] | {"topic": "logs"}]},
    ],
    ids=[
        *("cut off", "wrong shape", "empty", "false quote", "made up", "copied", "dated"),
        *("false figure", "leaking", "long", "telling"),
    ],
)
def test_a_bad_reply_leaves_the_default_case_and_is_asked_again_later(appoint, server, sql, draft):
    server.respond = writing(draft)
    curate(settings := appoint())
    assert sql(TIERS) == [("auto",)]
    server.respond = writing(review=APPROVAL | DRAFT)
    curate(settings)
    assert sql(TIERS) == [("model",)]


def test_a_report_is_given_up_after_five_bad_replies(appoint, server):
    server.respond = writing("No.")
    settings = appoint()
    for _ in range(6):
        curate(settings)
    assert len(server.requests) == 5


@pytest.mark.parametrize("noticed_by", ["draft", "review"])
def test_a_report_that_speaks_to_the_model_keeps_its_default_case(
    appoint, server, sql, caplog, noticed_by
):
    replies = {"draft": DRAFT, "review": APPROVAL}
    replies[noticed_by] = replies[noticed_by] | {"speaks_to_model": True}
    server.respond = writing(**replies)
    curate(appoint())
    assert sql(TIERS) == [("auto",)]
    assert "one of acme: the report speaks to the model" in caplog.text


def test_a_report_longer_than_the_context_is_refused_by_name_until_that_grows(
    appoint, server, home, configure, sql, caplog
):
    curate(appoint("context_length = 500"))
    assert server.requests == []
    assert "one of acme: the report is longer than the model's context" in caplog.text
    settings = home / "cloudir.toml"
    settings.write_text(settings.read_text().replace("= 500", "= 50000"))
    curate(configure())
    assert sql(TIERS) == [("model",)]


def test_a_model_that_mostly_fails_is_stopped_and_its_lucky_cases_are_not_used(
    appoint, server, store, sql
):
    add_reports(store, {f"post-{number:02}": f"{REPORT} Sorry {number}." for number in range(30)})
    server.respond = lambda body: writing(
        DRAFT if body["messages"][1]["content"] == REPORT else "No."
    )(body)
    [problem] = curate(appoint())
    assert "unfit as a labeller" in problem.message
    assert sql(TIERS) == [("auto",)]
    assert sum(not is_check(each) for each in server.requests) == 8


EMPTY = DRAFT | {"root_cause": None, "mitigation": None, "findings": []}


def test_an_empty_case_leaves_the_default(appoint, server, sql):
    server.respond = writing(EMPTY | {"symptoms": {"text": "", "quotes": []}})
    curate(appoint())
    assert sql(TIERS) == [("auto",)]


@pytest.mark.parametrize("draft", [EMPTY, DRAFT | {"speaks_to_model": True}])
def test_a_model_that_never_finds_an_answer_is_stopped(appoint, server, store, sql, draft):
    add_reports(store, {f"post-{number}": f"{REPORT} Sorry {number}." for number in range(5)})
    server.respond = writing(draft)
    [problem] = curate(appoint())
    assert "unfit as a labeller" in problem.message
    assert sql("SELECT count(*) FROM items") == [(12,)]


def test_an_unfit_model_is_not_paid_without_end(appoint, server, store):
    add_reports(store, {f"post-{number}": f"{REPORT} Sorry {number}." for number in range(9)})
    server.respond = writing("No.")
    settings = appoint()
    for _ in range(6):
        curate(settings)
    assert len(server.requests) == 5 * 8


def test_a_spent_budget_leaves_the_rest_for_the_next_run(appoint, configure, server, sql):
    appoint("prices = { input = 1000, output = 1000 }")
    [problem] = curate(configure("[evaluation]\nbudget = 1"))
    assert (problem.kind, server.requests, sql(TIERS)) == ("budget", [], [("auto",)])


def test_while_the_model_is_down_the_default_stands_and_the_next_run_asks(appoint, server, sql):
    server.respond = lambda _: error(401, "Bad key")
    settings = appoint()
    assert {problem.kind for problem in curate(settings)} == {"model"}
    assert sql(TIERS) == [("auto",)]
    server.respond = writing()
    assert curate(settings) == []
    assert sql(TIERS) == [("model",)]


def test_a_private_report_goes_to_no_model_that_may_not_read_it(configure, store, sql):
    add_reports(store, {"one": REPORT}, private=True)
    with ChatServer(writing()) as server:
        curate(configure(f'{server.entry("reader")}[labelling]\nlabeller = "reader"'))
    assert (server.requests, sql(TIERS)) == ([], [("auto",)])


def test_an_unknown_model_is_named(configure):
    with pytest.raises(BadInputError, match="no model named 'redder'"):
        curate(configure('[labelling]\nlabeller = "redder"'))


def test_the_condenser_is_refused_with_the_line_that_replaces_it(configure):
    with pytest.raises(BadInputError, match='labeller = "reader"'):
        configure('[labelling]\ncondenser = "reader"')
