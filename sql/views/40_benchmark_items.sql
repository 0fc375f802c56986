-- An item that can be evaluated. `release` is '' for the current data.
-- context: What a score is stored under if its scorer also reads the task and the input.
CREATE OR REPLACE VIEW internal.benchmark_items AS
SELECT *, sha256(task || '/' || input_hash)[:16] AS context
FROM (
    SELECT '' AS release, * FROM internal.current_items
    UNION ALL BY NAME
    SELECT * EXCLUDE (title, url), false AS private, false AS provisional
    FROM internal.release_items
    JOIN internal.item_versions USING (version)
);
