-- name: items
SELECT
    item_id, source, incident_id, task, input, reference, tier, split, provisional, started_at,
    failure_type
FROM internal.benchmark_items
WHERE release = $release
    AND coalesce(source = $source, NOT private)
    AND coalesce(task = $task, true)
    AND coalesce(split = $split, true)
ORDER BY started_at DESC NULLS LAST, item_id;
