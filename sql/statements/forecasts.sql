-- name: unexplained
-- Recent events with no answer to a task, newest first, each with its input if it has one already.
WITH events AS MATERIALIZED (
    FROM internal.event_tasks
),
silent AS (
    SELECT source, task
    FROM events
    WHERE ended_at BETWEEN today - to_days($days::INTEGER + 365) AND today - to_days($days::INTEGER)
    GROUP BY ALL
    HAVING count(*) >= $fewest_events AND avg(is_answered::INTEGER) < $least_share
),
made AS (
    FROM internal.forecast_items
    QUALIFY row_number() OVER (PARTITION BY source, event_id, task ORDER BY made_at, item_id) = 1
)
SELECT
    coalesce(made.item_id, sha256(source || '/' || event_id || '/' || task)[:16]) AS item_id,
    coalesce(made.incident_id, event_id) AS incident_id,
    source, task, events.vendor, events.started_at, today, made.input, report
FROM events
ANTI JOIN silent USING (source, task)
LEFT JOIN made USING (source, event_id, task)
JOIN (SELECT source, incident_id AS post_id, revision, report FROM internal.revisions)
    USING (source, post_id, revision)
WHERE NOT is_answered AND events.ended_at >= today - to_days($days::INTEGER)
    AND source IN $sources::TEXT[]
ORDER BY events.ended_at DESC, item_id;

-- name: answered
SELECT item_id FROM internal.forecast_answers WHERE model = $model;

-- name: waiting_sources
SELECT DISTINCT source FROM internal.forecast_answers WHERE state = 'waiting' ORDER BY source;

-- name: unsealed
-- The answers with no seal whose event's main post has been read since a time.
WITH pages AS (
    SELECT source, unnest(incident_ids) AS post_id, site_date
    FROM internal.pages
    WHERE tried_at >= $since AND failures = 0
),
readings AS (
    SELECT source, post_id, max(site_date) AS read_at FROM pages GROUP BY ALL
),
given AS (
    SELECT request, list({'text': text, 'outcome': outcome} ORDER BY rank) AS answers
    FROM internal.answers
    WHERE request IN (SELECT request FROM internal.questions WHERE release = '@forecasts')
    GROUP BY ALL
)
SELECT
    model, is_baseline, item_id, source, incident_id, task, input, made_on, request, answers,
    post_id, revision, sha256(report) AS report_hash, read_at AS sealed_at, is_answered AS is_late
FROM internal.forecast_answers
JOIN internal.models USING (model)
JOIN given USING (request)
JOIN internal.event_tasks USING (source, event_id, task)
JOIN readings USING (source, post_id)
JOIN (SELECT source, incident_id AS post_id, revision, report FROM internal.revisions)
    USING (source, post_id, revision)
WHERE sealed_at IS NULL
ORDER BY source, incident_id, task, model;

-- name: files
SELECT content FROM internal.seal_files ORDER BY number;

-- name: sealed_texts
SELECT model, item_id, list(text ORDER BY rank) AS texts
FROM internal.forecast_answers
JOIN internal.answers USING (request)
WHERE sealed_at IS NOT NULL
GROUP BY ALL;

-- name: to_resolve
-- The forecasts that have a reference, or had one, with the reports that decide whether they count.
WITH forecast AS MATERIALIZED (
    SELECT
        *,
        row_number() OVER (PARTITION BY source, event_id, task ORDER BY made_at, item_id) > 1
            AS is_second
    FROM internal.forecast_items
),
readings AS (
    SELECT item_id, list(DISTINCT report) AS read_reports
    FROM internal.seals AS seals
    JOIN forecast USING (item_id)
    JOIN internal.revisions AS revisions
        ON (revisions.source, revisions.incident_id) = (forecast.source, post_id)
    WHERE sha256(report) = report_hash
    GROUP BY ALL
),
first_seals AS (
    SELECT item_id, arg_min(post_id, recorded_at) AS post_id, min(recorded_at) AS recorded_at
    FROM internal.seals
    GROUP BY ALL
),
others AS (
    SELECT item_id, list(report) AS other_reports
    FROM forecast
    JOIN first_seals USING (item_id)
    JOIN internal.posts AS posts USING (source, event_id)
    JOIN internal.revisions AS revisions
        ON (revisions.source, revisions.incident_id) = (posts.source, posts.incident_id)
    WHERE posts.incident_id <> post_id AND seen_at <= recorded_at
    GROUP BY ALL
),
todays AS (
    SELECT source, max(site_date) AS today FROM internal.crawls GROUP BY ALL
)
SELECT
    forecast.item_id, forecast.task, forecast.input, item.reference, is_second,
    if(forecast.task = 'root_cause', label.root_cause, label.mitigation) AS passage,
    coalesce(read_reports, []) AS read_reports,
    coalesce(other_reports, []) AS other_reports,
    CASE WHEN item.reference IS NOT NULL THEN coalesce(resolved_at, today) END AS resolved_at,
    item.tier, item.failure_type, item.started_at,
    {
        'version': forecast.version, 'is_void': is_void, 'unstated_in': unstated_in,
        'tier': forecast.tier
    } AS stored
FROM forecast
LEFT JOIN internal.current_items AS item
    ON (item.source, item.incident_id, item.task) = (forecast.source, event_id, forecast.task)
LEFT JOIN (
    SELECT source AS label_source, event_id AS label_event, root_cause, mitigation
    FROM internal.best_labels
) AS label ON (label_source, label_event) = (forecast.source, event_id)
LEFT JOIN readings ON readings.item_id = forecast.item_id
LEFT JOIN others ON others.item_id = forecast.item_id
LEFT JOIN todays ON todays.source = forecast.source
WHERE item.reference IS NOT NULL OR forecast.version IS NOT NULL;

-- name: any_resolved
SELECT count(*) > 0 FROM internal.counted_seals;

-- name: totals
PIVOT (SELECT model, task, state FROM forecasts)
ON state IN ('waiting', 'sealed', 'resolved', 'late', 'void', 'expired') USING count(*)
ORDER BY model, task DESC;

-- name: published
-- A row for each question, newest first, with what each model said.
WITH scored AS (
    SELECT model, item_id, map(list(metric), list(top1)) AS scores
    FROM internal.item_scores
    WHERE release = '@forecasts'
    GROUP BY ALL
)
SELECT
    item_id, vendor, task, input, reference, resolved_at,
    any_value(url) AS url,
    min(sealed_at) AS sealed_at,
    list({
        'model': model, 'is_baseline': is_baseline, 'state': state, 'text': text,
        'scores': coalesce(scores, MAP {})
    } ORDER BY is_baseline, model) AS answers
FROM internal.forecast_answers
JOIN internal.answers USING (request)
JOIN internal.models USING (model)
LEFT JOIN (SELECT source, incident_id, url FROM internal.current_revisions) USING (source, incident_id)
LEFT JOIN scored USING (model, item_id)
WHERE rank = 1 AND state NOT IN ('waiting', 'expired') AND forecast_answers.sealed_at IS NOT NULL
GROUP BY item_id, vendor, task, input, reference, resolved_at
ORDER BY coalesce(resolved_at, min(sealed_at)) DESC, item_id;
