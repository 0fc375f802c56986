-- name: posts
-- Every post of the sources that have a post without an event, earliest first.
WITH posts AS (
    SELECT * FROM internal.current_revisions
    LEFT JOIN internal.assignments USING (source, incident_id)
    WHERE is_valid AND NOT is_open AND NOT is_maintenance
)
SELECT
    source,
    incident_id,
    -- A team's reports are one site's, wherever they link to.
    if(
        source IN (SELECT source FROM internal.sources WHERE kind = 'imported'),
        '', regexp_extract(url, '//([^/]*)', 1)
    ) AS host,
    nullif(regexp_extract(components[1], '^[\w-]+@[\w-]*$'), '') AS service,
    trim(regexp_replace(lower(title), '[^\pL\pN]+', ' ', 'g')) AS title,
    epoch(started_at) AS start,
    [
        (
            hash(report[update.start + 1:update."end"]),
            update."end" - update.start,
            coalesce(epoch(update.posted_at), 0) -- an undated report is never compared
        )
        FOR update IN updates
    ] AS texts,
    event_id IS NULL AS is_new
FROM posts
WHERE source IN (SELECT source FROM posts WHERE event_id IS NULL)
ORDER BY source, started_at, incident_id;

-- name: causes
-- Every labelled event of the sources that have a label not yet compared, earliest first.
-- A model's labels take no part, so that the events are the same whoever writes their cases.
WITH best AS (
    FROM internal.standing_labels
    WHERE tier <> 'model'
    QUALIFY standing = min(standing) OVER (PARTITION BY source, event_id)
),
labels AS (
    SELECT source, event_id, label_id, root_cause, epoch(revisions.started_at) AS start
    FROM best
    JOIN internal.revisions USING (source, incident_id, revision)
    -- A team that writes two reports has had two incidents, even with one cause.
    WHERE root_cause IS NOT NULL
        AND source NOT IN (SELECT source FROM internal.sources WHERE kind = 'imported')
),
marked AS (
    SELECT *, label_id NOT IN (FROM internal.compared_labels) AS is_new FROM labels
)
SELECT * FROM marked
QUALIFY bool_or(is_new) OVER (PARTITION BY source)
ORDER BY source, start, event_id;

-- name: members
-- Each post with its event, the senior first: what was assigned first, and then what began first.
SELECT source, incident_id, event_id, coalesce(merged_into, event_id) AS merged_into
FROM internal.assignments
LEFT JOIN internal.aliases USING (source, event_id)
JOIN internal.current_revisions USING (source, incident_id)
ORDER BY assigned_at, started_at, incident_id;
