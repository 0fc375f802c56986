-- A forecast's input with the event that it now belongs to and, once there is one, its reference.
CREATE OR REPLACE VIEW internal.forecast_items AS
WITH newest AS (
    FROM internal.resolutions QUALIFY recorded_at = max(recorded_at) OVER (PARTITION BY item_id)
)
SELECT
    inputs.*, vendor, coalesce(merged_into, inputs.incident_id) AS event_id,
    newest.* EXCLUDE (item_id, recorded_at), reference, reference_hash
FROM internal.forecast_inputs AS inputs
JOIN internal.sources USING (source)
LEFT JOIN internal.aliases AS aliases
    ON (aliases.source, aliases.event_id) = (inputs.source, inputs.incident_id)
LEFT JOIN newest USING (item_id)
LEFT JOIN internal.item_versions USING (version)
WHERE NOT private;
