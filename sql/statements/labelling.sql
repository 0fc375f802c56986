-- name: unlabelled
SELECT source, incident_id, revision, report, updates
FROM internal.posts AS posts
JOIN internal.revisions USING (source, incident_id, revision)
ANTI JOIN (
    SELECT * FROM internal.labels WHERE author = $author AND version = $version
) USING (source, incident_id, revision)
WHERE is_account;
