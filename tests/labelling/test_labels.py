from cloudir.sample.sites import load_reports


def test_every_sample_report_with_a_cause_gives_both_items_and_no_other_gives_one(crawled, sql):
    answered = [report for report in load_reports() if report.cause]
    labels = sql(
        "SELECT incident_id, root_cause, mitigation "
        "FROM labels JOIN items USING (source, incident_id)"
    )
    expected = [(report.id, report.cause, report.fix) for report in answered]
    assert sorted(labels) == sorted(expected * 2)
