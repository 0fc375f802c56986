-- A forecast's input with the event that it now belongs to and, once there is one, its reference.
-- is_second: Whether another forecast on that event and task comes before it in the chain.
CREATE OR REPLACE VIEW internal.forecast_items AS
WITH newest AS (
    FROM internal.resolutions QUALIFY recorded_at = max(recorded_at) OVER (PARTITION BY item_id)
),
first_seals AS (
    SELECT item_id, min(recorded_at) AS first_recorded_at FROM internal.seals GROUP BY ALL
),
-- After a restore, another of its posts may have given the event its name.
inputs AS (
    SELECT inputs.*, coalesce(merged_into, event_id, incident_id) AS event_id
    FROM internal.forecast_inputs AS inputs
    LEFT JOIN internal.assignments USING (source, incident_id)
    LEFT JOIN internal.aliases USING (source, event_id)
)
SELECT
    inputs.*, vendor, newest.* EXCLUDE (item_id, recorded_at), reference, reference_hash,
    row_number() OVER (
        PARTITION BY source, event_id, task ORDER BY first_recorded_at NULLS LAST, made_on, item_id
    ) > 1 AS is_second
FROM inputs
JOIN internal.sources USING (source)
LEFT JOIN first_seals USING (item_id)
LEFT JOIN newest USING (item_id)
LEFT JOIN internal.item_versions USING (version)
WHERE NOT private;
