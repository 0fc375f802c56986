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
    FROM internal.forecast_items WHERE NOT is_second
)
SELECT
    coalesce(made.item_id, sha256(source || '/' || event_id || '/' || task)[:16]) AS item_id,
    coalesce(made.incident_id, event_id) AS incident_id,
    source, task, events.vendor, events.started_at, today, made.input, report,
    {'source': source, 'incident_id': post_id, 'revision': revision} AS post
FROM events
ANTI JOIN silent USING (source, task)
LEFT JOIN made USING (source, event_id, task)
JOIN (SELECT source, incident_id AS post_id, revision, report FROM internal.revisions)
    USING (source, post_id, revision)
WHERE NOT is_answered AND events.ended_at >= today - to_days($days::INTEGER)
    AND events.started_at < today + INTERVAL 1 DAY -- or the site's date is wrong
    AND source IN $sources::TEXT[]
    AND (made.input IS NOT NULL OR (source, post_id, revision, $labeller) NOT IN (
        SELECT (source, incident_id, revision, labeller) FROM internal.declined_reports
    ))
ORDER BY events.ended_at DESC, item_id;

-- name: answered
SELECT item_id FROM internal.forecast_answers WHERE model = $model;

-- name: waiting_sources
SELECT DISTINCT source FROM internal.forecast_answers WHERE state = 'waiting' ORDER BY source;

-- name: unsealed
-- The answers with no seal whose event's main post has been read since a time. A reading does not
-- count if it is a cache's old copy, or if its date cannot be true.
WITH pages AS (
    SELECT source, unnest(incident_ids) AS post_id, site_date
    FROM internal.pages
    WHERE tried_at > $since AND failures = 0
    QUALIFY site_date >= coalesce(
        max(site_date) FILTER (every_crawl) OVER (PARTITION BY source, site), site_date
    ) - INTERVAL 1 HOUR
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
JOIN internal.event_tasks AS events USING (source, event_id, task)
JOIN readings USING (source, post_id)
JOIN (SELECT source, incident_id AS post_id, revision, report FROM internal.revisions)
    USING (source, post_id, revision)
WHERE sealed_at IS NULL AND read_at BETWEEN events.started_at AND made_on + INTERVAL 60 DAY
ORDER BY source, incident_id, task, model;

-- name: reports
-- These posts, and the others that could later prove to be about the same events.
WITH posts AS MATERIALIZED (
    SELECT source, incident_id AS post_id, event_id, title, url, report, started_at
    FROM internal.current_revisions
    LEFT JOIN internal.posts USING (source, incident_id)
    WHERE source IN (SELECT unnest($sources::TEXT[])) AND report IS NOT NULL AND NOT is_maintenance
),
own AS (
    FROM posts SEMI JOIN (
        SELECT unnest($sources::TEXT[]) AS source, unnest($posts::TEXT[]) AS post_id
    ) USING (source, post_id)
)
SELECT source, vendor, post_id, title, url, report
FROM posts
JOIN internal.sources USING (source)
WHERE EXISTS (
    FROM own
    WHERE own.source = posts.source AND (
        own.event_id = posts.event_id
        OR abs(date_diff('hour', own.started_at, posts.started_at)) <= 24 * $days
    )
) AND (source, post_id, sha256(report)) NOT IN (
    SELECT (source, post_id, report_hash) FROM internal.sealed_reports
)
ORDER BY source, post_id;

-- name: files
SELECT content FROM internal.seal_files ORDER BY number;

-- name: sealed_texts
SELECT model, item_id, list(text ORDER BY rank) AS texts
FROM internal.seals
JOIN internal.answers USING (request)
GROUP BY ALL;

-- name: texts
SELECT request, list(text ORDER BY rank) AS texts
FROM internal.answers
WHERE request IN (SELECT unnest($requests::TEXT[]))
GROUP BY ALL;

-- name: move_seal
UPDATE internal.seals SET request = $request WHERE model = $model AND item_id = $item_id;

-- name: to_resolve
-- The forecasts that have a reference, or had one, with the reports that decide whether they count.
WITH forecast AS MATERIALIZED (
    FROM internal.forecast_items
),
-- Files of seals from before 0.4.0 hold only a report's hash.
reports AS MATERIALIZED (
    SELECT source, post_id, report, stored_at FROM internal.sealed_reports
    UNION ALL
    SELECT source, incident_id, report, stored_at FROM internal.revisions
),
readings AS (
    SELECT item_id, list(DISTINCT report) AS read_reports
    FROM internal.seals AS seals
    JOIN forecast USING (item_id)
    JOIN reports USING (source, post_id)
    WHERE sha256(report) = report_hash
    GROUP BY ALL
),
first_seals AS (
    SELECT item_id, arg_min(post_id, recorded_at) AS own_post, min(recorded_at) AS recorded_at
    FROM internal.seals
    GROUP BY ALL
),
others AS (
    SELECT item_id, list(DISTINCT report) AS other_reports
    FROM forecast
    JOIN first_seals USING (item_id)
    JOIN (SELECT source, event_id, incident_id AS post_id FROM internal.posts) USING (source, event_id)
    JOIN reports USING (source, post_id)
    WHERE post_id <> own_post AND stored_at <= recorded_at AND report IS NOT NULL
    GROUP BY ALL
),
-- A forecast has its own input, so a reference also serves if its item is held for the item's input.
explained AS (
    SELECT
        source, event_id, task, reference, proposal.tier, proposal.failure_type,
        coalesce(label.started_at, post.started_at) AS started_at,
        if(task = 'root_cause', label.root_cause, label.mitigation) AS passage
    FROM internal.best_labels AS label
    JOIN internal.proposals AS proposal USING (label_id)
    JOIN internal.item_versions AS versions ON versions.version = proposal.version
    JOIN internal.current_revisions AS post USING (source, incident_id)
    WHERE label.excluded IS NULL AND (outcome = 'included' OR reason IN $about_input::TEXT[])
)
SELECT
    item_id, task, forecast.input, item.reference, is_second, passage,
    coalesce(read_reports, []) AS read_reports,
    coalesce(other_reports, []) AS other_reports,
    CASE WHEN item.reference IS NOT NULL THEN least(resolved_at, today) END AS resolved_at,
    item.tier, item.failure_type, item.started_at,
    {
        'version': forecast.version, 'is_void': is_void, 'unstated_in': unstated_in,
        'tier': forecast.tier
    } AS stored
FROM forecast
LEFT JOIN explained AS item USING (source, event_id, task)
LEFT JOIN readings USING (item_id)
LEFT JOIN others USING (item_id)
LEFT JOIN internal.todays USING (source)
WHERE item.reference IS NOT NULL OR forecast.version IS NOT NULL;

-- name: any_resolved
SELECT count(*) > 0 FROM internal.counted_seals;

-- name: totals
PIVOT (SELECT model, task, state FROM forecasts)
ON state IN ('waiting', 'sealed', 'resolved', 'late', 'void', 'expired') USING count(*)
ORDER BY model, task DESC;

-- name: published
-- What has become of each sealed answer, with its post as the store has it.
WITH scored AS (
    SELECT model, item_id, map(list(metric), list(top1)) AS scores
    FROM internal.item_scores
    WHERE release = '@forecasts'
    GROUP BY ALL
),
posts AS (
    SELECT source, incident_id AS post_id, sha256(report) AS report_hash, title, url, report
    FROM internal.revisions
    SEMI JOIN internal.seals ON post_id = incident_id
    QUALIFY revision = max(revision) OVER (PARTITION BY source, incident_id, sha256(report))
)
SELECT
    model, item_id, state, reference, resolved_at, coalesce(scores, MAP {}) AS scores,
    vendor, title, url, report
FROM internal.forecast_answers
JOIN internal.seals USING (model, item_id)
LEFT JOIN posts USING (source, post_id, report_hash)
LEFT JOIN scored USING (model, item_id);
