-- name: overview
SELECT
    'source' AS part,
    source AS name,
    state,
    coalesce(
        problem, format('{:,} incidents, newest {}', incidents, coalesce(newest_incident::DATE::TEXT, 'none'))
    ) AS detail
FROM source_health
UNION ALL
SELECT 'queue', 'annotation', 'ok', format('{:,} incidents waiting', count(*)) FROM annotation_queue
UNION ALL
SELECT 'model', model, 'ok', format('{:,} items answered', count(DISTINCT item_id))
FROM predictions
GROUP BY model
ORDER BY part DESC, name;

-- name: sources
SELECT source FROM internal.sources;
