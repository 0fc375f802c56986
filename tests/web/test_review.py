from cloudir.annotation.cases import load_queue
from cloudir.settings.labelling import AnnotationSettings
from cloudir.store.snapshot import reading


def test_the_sample_is_seeded_and_of_the_chosen_models_first_answers(evaluated, sql):
    def sample(**settings):
        with reading(evaluated) as session:
            return load_queue(session, AnnotationSettings(review_incidents=2, **settings)).reviews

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
