-- A valid post of a closed incident, with its event. The event's fullest post in English is its
-- main post, and an event with none is not labelled automatically.
CREATE OR REPLACE VIEW internal.posts AS
WITH assigned AS (
    SELECT source, incident_id, coalesce(merged_into, event_id) AS event_id
    FROM internal.assignments
    LEFT JOIN internal.aliases USING (source, event_id)
)
SELECT
    source,
    incident_id,
    revision,
    event_id,
    is_english IS NOT FALSE AND row_number() OVER (
        PARTITION BY source, event_id
        ORDER BY is_english IS FALSE, has_final_report DESC, length(report) DESC, incident_id
    ) = 1 AS is_main,
    bool_or(is_english IS NOT FALSE) OVER (PARTITION BY source, event_id) AS has_english_post
FROM internal.current_revisions
JOIN assigned USING (source, incident_id)
WHERE is_valid AND NOT is_open AND NOT is_maintenance;
