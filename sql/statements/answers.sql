-- name: items
SELECT
    item_id, version, source, vendor, private, incident_id, task, input, reference, split, started_at
FROM internal.benchmark_items
WHERE release = $release
ORDER BY started_at DESC NULLS LAST, item_id;

-- name: tied
SELECT mode, item_id, version, request
FROM internal.questions
WHERE release = $release AND model = $model AND setup = $setup;

-- name: answered
SELECT DISTINCT request
FROM internal.answers
JOIN internal.questions USING (request)
WHERE release = $release AND model = $model AND setup = $setup;
