import pytest

from cloudir.sample.reports import load_reports


@pytest.mark.parametrize("incident_id", ["qf01", "qf11", "nb02", "OR03-C_4"])
def test_prose_and_headings_give_the_cause_and_the_fix(crawled, sql, incident_id):
    [report] = [report for report in load_reports() if report.id == incident_id]
    assert sql(
        f"SELECT root_cause, mitigation FROM labels WHERE incident_id = '{incident_id}'"
    ) == [(report.cause, report.fix)]
