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


def test_a_changed_report_is_a_new_revision_and_the_rest_stay(crawled, sites, cloudir, sql):
    sites.reports[0] = replace(sites.reports[0], summary="Every pull request page was blank.")
    assert cloudir("crawl").code == 0
    assert sql("SELECT incident_id, revision FROM incidents WHERE revision > 1") == [("qf01", 2)]
    assert sql("SELECT count(*) FROM items WHERE input LIKE '%was blank%'") == [(2,)]


def test_one_failing_source_stops_no_other(sites, configure, cloudir, sql):
    configure('[sources.gone]\nkind = "statuspage"\nurls = ["https://gone.example"]')
    result = cloudir("crawl", "--source", "gone", "--source", "orvane")
    assert result.code == 1
    assert "gone.example" in result.err
    assert "Traceback" not in result.err
    assert sql("SELECT source, state, incidents FROM source_health ORDER BY 1") == [
        ("gone", "failing", 0),
        ("orvane", "ok", 10),
    ]
