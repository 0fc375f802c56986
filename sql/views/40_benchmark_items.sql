-- An item that can be evaluated. `release` is '' for the current data.
CREATE OR REPLACE VIEW internal.benchmark_items AS
SELECT '' AS release, * FROM internal.current_items
UNION ALL BY NAME
SELECT * EXCLUDE (title, url), false AS private, false AS provisional
FROM internal.release_items
JOIN internal.item_versions USING (version);
