-- A person's verdict on an item whose input or reference has changed since, or that is gone.
CREATE OR REPLACE VIEW internal.outdated_reviews AS
WITH events AS (
    SELECT DISTINCT
        source, incident_id, task, sha256(source || '/' || incident_id || '/' || task)[:16] AS item_id
    FROM internal.revisions, (VALUES ('root_cause'), ('mitigation')) AS tasks(task)
),
owners AS (
    SELECT
        proposals.version,
        list(sha256(source || '/' || coalesce(merged_into, event_id) || '/' || task)[:16])
            || list(sha256(source || '/' || event_id || '/' || task)[:16]) AS item_ids
    FROM internal.proposals AS proposals
    JOIN internal.labels USING (label_id)
    JOIN internal.assignments USING (source, incident_id)
    LEFT JOIN internal.aliases USING (source, event_id)
    GROUP BY ALL
)
SELECT model, mode, events.*, reviews.*
FROM internal.reviews AS reviews
ANTI JOIN internal.current_items USING (version)
JOIN internal.item_versions USING (version)
JOIN internal.active_questions USING (input_hash)
JOIN internal.answers USING (request, answer_hash)
JOIN events USING (item_id)
LEFT JOIN owners USING (version)
-- Several items may have had this input and this answer, as an incident's two tasks do.
WHERE release = '' AND rank = 1 AND coalesce(item_id IN item_ids, true);
