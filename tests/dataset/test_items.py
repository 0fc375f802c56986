def test_no_input_holds_its_reference(crawled, sql):
    assert sql("SELECT count(*) > 60, count(*) FILTER (contains(input, reference)) FROM items") == [
        (True, 0)
    ]


def test_both_tasks_of_an_event_share_their_split(crawled, sql):
    sides = sql("SELECT count(DISTINCT split) FROM items GROUP BY source, incident_id")
    assert set(sides) == {(1,)}
