import json


def test_sources_are_listed_before_any_is_crawled(configure, cloudir, home):
    configure('[sources.ours]\nvendor = "Our shop"')
    rows = {row["source"]: row for row in json.loads(cloudir("sources", "--format", "json").out)}
    assert (rows["ours"]["vendor"], rows["ours"]["private"]) == ("Our shop", True)
    assert (rows["quillforge"]["enabled"], rows["quillforge"]["private"]) == (True, False)
    assert (rows["github"]["enabled"], rows["github"]["items"]) == (False, 0)
    assert not (home / "store").exists()
