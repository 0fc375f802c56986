-- name: overview
-- The refresh is overdue when its last success or, with none, its first try is too long ago.
WITH nights AS (
    SELECT
        max(finished_at) FILTER (failures = 0) AS last_good,
        arg_max(failures, started_at) AS last_failures,
        coalesce(last_good, min(finished_at)) < now() - to_seconds($overdue_hours * 3600) AS overdue
    FROM internal.refreshes
),
parts AS (
    SELECT
        1 AS place,
        'refresh' AS part,
        'nightly' AS name,
        CASE WHEN overdue THEN 'overdue' WHEN last_failures > 0 THEN 'failing' ELSE 'ok' END AS state,
        coalesce(
            'last good one ended ' || strftime(last_good, '%Y-%m-%d %H:%M UTC'),
            CASE WHEN last_failures IS NULL THEN 'none has run yet' ELSE 'none has been good yet' END
        ) AS detail
    FROM nights
    UNION ALL
    SELECT
        2,
        'source',
        source,
        state,
        coalesce(
            problem, format('{:,} incidents, newest {}', incidents, coalesce(newest_incident::DATE::TEXT, 'none'))
        )
    FROM source_health
    UNION ALL
    SELECT 3, 'queue', 'annotation', 'ok', format('{:,} incidents waiting', count(*)) FROM annotation_queue
    UNION ALL
    SELECT 4, 'model', model, 'ok', format(
        '{:,} items answered; {:,} of {:,} answers refused, cut off or empty',
        count(DISTINCT item_id), count(*) FILTER (outcome <> 'ok'), count(*)
    )
    FROM predictions
    GROUP BY model
    UNION ALL
    SELECT 5, 'batch', model, 'open', format(
        '{} is {}: {:,} requests since {}, for at most ${:.2f}',
        coalesce(batch_id, 'One'), state, requests, strftime(created_at, '%Y-%m-%d %H:%M UTC'), dollars
    )
    FROM internal.batches
    WHERE closed_at IS NULL
)
SELECT * EXCLUDE (place) FROM parts ORDER BY place, name;
