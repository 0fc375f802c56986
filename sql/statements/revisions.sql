-- name: latest
SELECT incident_id, max(revision) AS revision, arg_max(content_hash, revision) AS content_hash
FROM internal.revisions
WHERE source = $source AND incident_id IN (SELECT unnest($incident_ids::TEXT[]))
GROUP BY ALL;
