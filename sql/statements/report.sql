-- name: items
-- The texts of the `chosen_items`, which may be private.
WITH titles AS (
    SELECT '' AS release, source, event_id AS incident_id, title
    FROM internal.best_labels
    JOIN internal.current_revisions USING (source, incident_id)
    UNION ALL
    SELECT '@forecasts', source, incident_id, title FROM internal.current_revisions
    UNION ALL
    SELECT release, source, incident_id, any_value(title) FROM internal.release_items GROUP BY ALL
)
SELECT item_id, source, vendor, incident_id, title, day, task, failure_type, input, reference
FROM chosen_items
JOIN (SELECT version, input, reference FROM internal.item_versions) USING (version)
LEFT JOIN titles USING (release, source, incident_id);

-- name: first_answers
SELECT item_id, model, text, outcome
FROM internal.active_questions
JOIN chosen_items USING (release, item_id, input_hash)
JOIN internal.answers USING (request)
WHERE rank = 1 AND mode = $mode AND model IN $models::TEXT[];
