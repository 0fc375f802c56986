-- name: last_started
-- When the newest refresh that ran to its end began. A time that is yet to come was a wrong clock's.
SELECT arg_max(started_at, stored_at) FROM internal.refreshes WHERE started_at <= now();

-- name: last_finished
SELECT coalesce(max(stored_at), to_timestamp(0)) FROM internal.refreshes;

-- name: incident_counts
SELECT
    source,
    count(*) FILTER (first_stored_at >= $since) AS "new incidents",
    count(*) FILTER (first_stored_at < $since AND stored_at >= $since) AS revised,
    count(*) AS "in all"
FROM internal.current_revisions
JOIN internal.sources USING (source)
WHERE NOT private
GROUP BY ALL
ORDER BY source;

-- name: new_incidents
SELECT source, incident_id AS incident, started_at::DATE AS began, title, stage
FROM incidents
JOIN internal.sources USING (source)
SEMI JOIN (FROM internal.current_revisions WHERE first_stored_at >= $since) USING (source, incident_id)
WHERE NOT private
ORDER BY started_at DESC
LIMIT 25;

-- name: quarantine
SELECT source, reason, count(*) AS quarantined
FROM quarantine
JOIN internal.sources USING (source)
WHERE NOT private
GROUP BY ALL
ORDER BY ALL;

-- name: queue
SELECT reason, count(*) AS waiting FROM annotation_queue GROUP BY ALL ORDER BY waiting DESC;

-- name: cost
SELECT
    model,
    count(*) AS requests,
    sum(prompt_tokens) AS "tokens in",
    sum(completion_tokens) AS "tokens out",
    sum(dollars) AS dollars
FROM internal.usage
WHERE stored_at >= $since
GROUP BY ALL
ORDER BY dollars DESC, model;
