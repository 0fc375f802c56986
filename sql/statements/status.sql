-- name: refreshes
-- The refresh is overdue when its last success or, with none, its first try is too long ago.
SELECT
    arg_max(finished_at, stored_at) FILTER (failures = 0 AND finished_at <= now()) AS last_good,
    arg_max(failures, stored_at) AS last_failures,
    coalesce(last_good, min(finished_at)) < now() - to_seconds($overdue_hours * 3600) AS is_overdue,
    coalesce(
        'last good one ended ' || strftime(last_good, '%Y-%m-%d %H:%M UTC'),
        CASE WHEN last_failures IS NULL THEN 'none has ended yet' ELSE 'none has been good yet' END
    ) AS detail
FROM internal.refreshes;

-- name: sources
SELECT
    source,
    state,
    coalesce(
        problem, format('{:,} incidents, newest {}', incidents, coalesce(newest_incident::DATE::TEXT, 'none'))
    ) AS detail
FROM source_health
ORDER BY source;

-- name: queue
SELECT format('{:,} incidents waiting', count(*)) FROM annotation_queue;

-- name: models
SELECT
    model,
    format(
        '{:,} items answered; {:,} of {:,} answers refused, cut off or empty',
        count(DISTINCT item_id), count(*) FILTER (outcome <> 'ok'), count(*)
    ) AS detail
FROM predictions
GROUP BY model;

-- name: batches
SELECT
    model AS name,
    format(
        '{} is {}: {:,} requests since {}, for at most ${:.2f}',
        coalesce(batch_id, 'One'), state, requests, strftime(created_at, '%Y-%m-%d %H:%M UTC'), dollars
    ) AS detail
FROM internal.batches
WHERE closed_at IS NULL
ORDER BY model;
