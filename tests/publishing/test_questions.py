"""Each named question, on small tables that stand where the public views do, worked out by hand."""

import json

import duckdb
import pytest

from cloudir.settings.models import EVIDENCE_BASELINES
from cloudir.store.adhoc import ask
from cloudir.store.session import scripts

TABLES = """
SET TimeZone = 'UTC';
CREATE TABLE incidents AS
SELECT 's' AS source, id AS incident_id, 'T' || id AS title, 'u' AS url, stage,
    TIMESTAMPTZ '2026-01-01' + to_days(day) AS started_at, started_at + to_hours(hours) AS ended_at
FROM (VALUES ('a', 'included', 0, 1), ('b', 'included', 1, 3), ('c', 'no_answer', 2, 11),
    ('d', 'duplicate', 2, 50), ('e', 'maintenance', 3, 70), ('f', 'no_answer', 4, NULL))
    AS rows(id, stage, day, hours);
CREATE TABLE updates AS
SELECT source, incident_id, ended_at + to_days(days) AS posted_at, is_final_report
FROM incidents
JOIN (VALUES ('a', 0, false), ('a', 2, true), ('b', 6, true), ('d', 30, true))
    AS rows(incident_id, days, is_final_report) USING (incident_id);
CREATE TABLE items AS
SELECT source, incident_id, incident_id AS item_id, 'root_cause' AS task, started_at,
    'R' || incident_id AS reference
FROM incidents WHERE stage = 'included';
CREATE TABLE scores AS
SELECT source, incident_id, task, rows.*, metric
FROM (VALUES ('m', 'zero-shot', 'a', 40), ('m', 'zero-shot', 'b', 10), ('m', 'icl', 'b', 16),
    ('constant', 'zero-shot', 'a', 20), ('constant', 'zero-shot', 'b', 20),
    ('copy-input', 'zero-shot', 'a', 30), ('copy-input', 'zero-shot', 'b', 0))
    AS rows(model, mode, item_id, top1)
JOIN items USING (item_id), (VALUES ('match'), ('rouge_l')) AS metrics(metric);
CREATE TABLE predictions AS
SELECT 'm' AS model, 'zero-shot' AS mode, *, 'said' || rank AS text
FROM (VALUES ('a', 1, 'ok'), ('a', 2, 'refused'), ('b', 1, 'ok'), ('b', 2, 'ok'))
    AS rows(item_id, rank, outcome);
CREATE TABLE verdicts AS
SELECT 'm' AS model, 'zero-shot' AS mode, 'j' AS author, *
FROM (VALUES ('a', 'hallucination', false), ('b', 'unjudged', NULL))
    AS rows(item_id, verdict, correct);
CREATE TABLE costs AS
FROM (VALUES ('m', 'zero-shot', 0.5), ('m', 'zero-shot', 0.5), ('m', 'icl', 2), ('m', 'judge', 9))
    AS rows(model, purpose, dollars);
"""

EXPECTED = {
    "beats-the-baselines": ("mode, items, percent", [("zero-shot", 2, 50), ("icl", 1, 0)]),
    "cost-per-point": (
        "mode, margin, dollars_per_1000, dollars_per_point",
        [("zero-shot", 5, 500, 100), ("icl", -4, 2000, None)],
    ),
    "days-until-postmortem": ("postmortems, median_days, longest_days", [(2, 4, 6)]),
    "failed-answers": ("outcome, answers, percent", [("refused", 1, 25)]),
    "hardest-incidents": ("title, best_score, models", [("Tb", 20, 3), ("Ta", 40, 3)]),
    "high-overlap-judged-wrong": ("score, answer, reference", [(40, "said1", "Ra")]),
    "newest-causes": ("title, root_cause", [("Tb", "Rb"), ("Ta", "Ra")]),
    "time-to-resolve": ("incidents, median_hours, longest_hours", [(3, 3, 11)]),
    "where-icl-helps": ("items, zero_shot, icl, gain", [(1, 10, 16, 6)]),
    "who-explains": ("year, incidents, percent_explained", [(2026, 4, 50)]),
}


@pytest.fixture(scope="module")
def tables():
    with duckdb.connect() as connection:
        connection.execute(TABLES).fetchall()
        yield connection


@pytest.mark.parametrize("name", scripts("queries"))
def test_a_question_gives_the_right_answer_and_runs_on_the_real_views(name, tables, busy_once):
    columns, rows = EXPECTED[name]
    text = scripts("queries")[name]
    ranking = {"metric": "match"} if "$metric" in text else {}
    assert tables.sql(text, params=ranking).select(columns).fetchall() == rows
    assert set(columns.split(", ")) <= set(ask(busy_once, text, **ranking)[0])


@pytest.mark.parametrize(
    ("name", "of_agent"),
    [("beats-the-baselines", ("agent", 1, 0)), ("cost-per-point", ("agent", -10, 1000, None))],
)
def test_the_floors_of_a_mode_are_baselines_in_that_mode_alone(name, of_agent):
    with duckdb.connect() as tables:
        tables.execute(TABLES).fetchall()
        for model, top1 in {"m": 50, **dict.fromkeys(EVIDENCE_BASELINES, 60)}.items():
            row = "'s', 'a', 'root_cause', ?, 'agent', 'a', ?, 'match'"
            tables.execute(f"INSERT INTO scores VALUES ({row})", [model, top1])
        tables.execute("INSERT INTO costs VALUES ('m', 'agent', 1)")
        columns, rows = EXPECTED[name]
        found = tables.sql(scripts("queries")[name], params={"metric": "match"})
        assert sorted(found.select(columns).fetchall()) == sorted([*rows, of_agent])


def test_the_command_lists_the_questions_and_runs_one(busy, cloudir):
    listed = json.loads(cloudir("sql", "--questions", "--format", "json").out)
    assert [row["question"] for row in listed] == list(EXPECTED)
    rows = json.loads(cloudir("sql", "--question", "cost-per-point", "--format", "json").out)
    assert {row["model"] for row in rows} == {"stand-in"}
