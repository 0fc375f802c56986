from dataclasses import replace


def test_an_incident_that_ends_before_it_starts_is_quarantined(sites, cloudir, sql):
    sites.reports = [replace(r, minutes=-5) if r.id == "nb01" else r for r in sites.reports]
    result = cloudir("crawl", "--source", "nimbrel")
    assert result.code == 0
    assert "1 quarantined" in result.err
    assert sql("SELECT incident_id, reason FROM quarantine") == [
        ("nb01", "The end must not precede the start")
    ]
    assert sql("FROM items WHERE incident_id = 'nb01'") == []
