-- name: posts
-- Every post of the sources that have a post without an event, earliest first.
WITH posts AS (
    SELECT source, incident_id, title, started_at, event_id
    FROM internal.current_revisions
    LEFT JOIN internal.assignments USING (source, incident_id)
    WHERE is_valid AND NOT is_open AND NOT is_maintenance
)
SELECT * FROM posts
WHERE source IN (SELECT source FROM posts WHERE event_id IS NULL)
ORDER BY started_at, incident_id;
