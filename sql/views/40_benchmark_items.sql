-- An item that can be evaluated. `release` is '' for the current data, and '@forecasts' for resolved forecasts.
-- context: What a score is stored under if its scorer also reads the task and the input.
CREATE OR REPLACE VIEW internal.benchmark_items AS
SELECT *, sha256(task || '/' || input_hash)[:16] AS context
FROM (
    SELECT '' AS release, * FROM internal.current_items
    UNION ALL BY NAME
    SELECT * EXCLUDE (title, url), false AS private, false AS provisional
    FROM internal.release_items
    JOIN internal.item_versions USING (version)
    UNION ALL BY NAME
    SELECT
        '@forecasts' AS release, item_id, version, source, vendor, event_id AS incident_id, task,
        input, input_hash, reference, reference_hash, tier, started_at, failure_type,
        'test' AS split, false AS private, false AS provisional
    FROM internal.forecast_items
    SEMI JOIN internal.counted_seals USING (item_id)
);
