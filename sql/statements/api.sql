-- name: items
SELECT
    item_id, source, incident_id, task, input, reference, tier, split, provisional, started_at,
    failure_type
FROM chosen_items
JOIN internal.item_versions USING (version)
ORDER BY started_at DESC NULLS LAST, item_id;

-- name: release_extras
SELECT item_id, url, coalesce(findings, []) AS findings FROM internal.release_items WHERE release = $release;
