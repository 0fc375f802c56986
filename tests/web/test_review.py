from cloudir.analysis.results import load_results
from cloudir.annotation.cases import load_queue
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.scoring.metrics import grading_metric
from cloudir.settings.labelling import AnnotationSettings
from cloudir.store.engine import run
from cloudir.store.snapshot import reading


def test_the_sample_is_seeded_and_of_the_chosen_models_first_answers(evaluated, sql):
    def sample(**settings):
        with reading(evaluated) as session:
            chosen = AnnotationSettings(review_incidents=2, **settings)
            return load_queue(session, chosen, *grading_metric("match")).reviews["review"]

    assert sample() == []  # baselines are reviewed only when they are named
    chosen = sample(review_models=["constant"])
    assert chosen == sample(review_models=["constant"])
    assert chosen != sample(review_models=["constant"], review_seed=1)
    versions = ", ".join(f"'{each.version}'" for each in chosen)
    incidents = f"""
        SELECT count(DISTINCT incident_id) FROM internal.current_items
        WHERE version IN ({versions}) GROUP BY source
    """
    assert sql(incidents) == [(2,), (2,), (2,)]
    firsts = sql("SELECT text FROM predictions WHERE model = 'constant' AND rank = 1")
    assert {(each.answer,) for each in chosen} == set(firsts)


def test_a_verdict_is_given_blind_and_stored_once(evaluated, open_lab, sql):
    lab = open_lab(review_models='["nearest-incident"]', review_incidents=1)
    a, b = lab.seats("ab")
    judged = 0
    while (seat := (a, b)[judged % 2]).open("review"):
        assert "nearest" not in seat.html
        assert seat.send("verdict", {"verdict": "right"}).status_code == 422
        seat.send("verdict", {"verdict": "reasoning_error", "reason": "Another outage"})
        judged += 1
    lab.file()
    assert judged >= 3
    assert a.open("review") is None
    verdicts = "SELECT model, kind, verdict, reason, count(*) FROM verdicts GROUP BY ALL"
    assert sql(verdicts) == [
        ("nearest-incident", "person", "reasoning_error", "Another outage", judged)
    ]


def test_contested_answers_are_drawn_apart_and_count_in_no_agreement(
    evaluated, open_lab, store, sql
):
    lenient_judge = """
        INSERT INTO internal.judges VALUES ('lenient', 'lenient');
        INSERT INTO internal.pair_scores BY NAME
        SELECT DISTINCT answer_hash, reference_hash, items.context, 'lenient' AS signature,
            100 AS score, 'correct_precise' AS verdict
        FROM internal.pair_scores JOIN internal.metrics USING (signature)
        JOIN internal.benchmark_items AS items USING (release, reference_hash)
        WHERE metric = 'match'
    """
    with store.transaction() as session:
        run(session.connection, lenient_judge)
    store.publish()
    lab = open_lab(review_models='["nearest-incident"]', review_incidents=1)
    [a] = lab.seats("a")
    for activity in "review", "contested":
        while a.open(activity):
            a.send("verdict", {"verdict": "no_answer"})
    lab.file()
    judged = """
        SELECT count(*), max(top1) FROM verdicts JOIN scores USING (model, mode, item_id)
        WHERE kind = 'person' AND model = 'nearest-incident' AND metric = 'match'
        GROUP BY contested ORDER BY contested
    """
    (sampled, _), (contested, highest) = sql(judged)
    assert contested > sampled
    assert highest < grading_metric("match")[1]
    with reading(evaluated) as session:
        results = load_results(session, ItemFilter())
    for signature in results.signatures["match"], "lenient":
        assert results.agreement_of(signature).checked == sampled

    a.reopen("contested")
    a.open("contested")
    a.send("verdict", {"verdict": "correct_imprecise"})
    lab.file()
    changed = "SELECT is_sampled FROM internal.reviews WHERE verdict = 'correct_imprecise'"
    assert sql(changed) == [(False,)]
