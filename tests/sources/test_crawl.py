"""The whole flow, from the command line."""

from dataclasses import replace


def test_the_sample_ends_in_the_right_stages(crawled, sql):
    assert dict(sql("SELECT incident_id, stage FROM incidents WHERE stage <> 'included'")) == {
        "qf07": "no_answer",
        "qf10": "maintenance",
        "qp11": "duplicate",
        "qf15": "no_answer",
        "qf18": "open",
        "nb05": "no_answer",
    }
    assert sql("SELECT sum(incidents) FROM funnel") == sql("SELECT count(*) FROM incidents")
    assert sql("SELECT suite, sum(failed) FROM validations GROUP BY 1 ORDER BY 1") == [
        ("incidents", 0),
        ("items", 0),
        ("sources", 0),
    ]


def test_a_rewrite_reaches_its_items_while_another_source_fails(
    crawled, sites, configure, cloudir, sql
):
    configure('[sources.gone]\nkind = "statuspage"\nurls = ["https://gone.example"]')
    sites.reports[0] = replace(sites.reports[0], summary="Every pull request page was blank.")
    result = cloudir("crawl")
    assert result.code == 1
    assert "gone.example/history.json?page=1 answered 404" in result.err
    assert "Traceback" not in result.err
    assert sql("SELECT source, state FROM source_health WHERE state <> 'ok'") == [
        ("gone", "failing")
    ]
    assert sql("SELECT incident_id, revision FROM incidents WHERE revision > 1") == [("qf01", 2)]
    assert sql("SELECT count(*) FROM items WHERE input LIKE '%was blank%'") == [(2,)]
