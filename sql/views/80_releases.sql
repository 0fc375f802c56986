-- A frozen version of the dataset.
-- release: The release's name.
-- content_hash: SHA-256 of its items, prompts, examples, baselines and metrics; cite it with the name.
-- created_at: When it was frozen.
-- imported: True if it was frozen in another home.
-- items: How many items it holds.
-- test_items: How many of them are in the test split.
-- sources: The sources that they come from.
-- newest_incident: When its newest incident began.
-- built_in: True for the release that ships in the package.
CREATE OR REPLACE VIEW releases AS
SELECT
    release,
    content_hash,
    created_at,
    imported,
    count(*) AS items,
    count(*) FILTER (split = 'test') AS test_items,
    string_agg(DISTINCT source, ', ' ORDER BY source) AS sources,
    max(started_at) AS newest_incident,
    built_in
FROM internal.releases
JOIN internal.release_items USING (release)
GROUP BY ALL;
