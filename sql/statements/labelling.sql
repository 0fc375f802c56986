-- name: unlabelled
WITH wanted AS (
    SELECT
        source, incident_id, revision,
        if(source IN $readable::TEXT[], $version || '+' || $labeller::TEXT, $version) AS version
    FROM internal.posts
    WHERE is_main
)
SELECT
    source, incident_id, revision, report, version,
    source IN (SELECT source FROM internal.sources WHERE kind = 'imported')
        AND status = 'postmortem' AS is_postmortem
FROM wanted
ANTI JOIN internal.auto_labels USING (source, incident_id, revision, version)
-- What the model has labelled stays, though it may no longer read the source.
ANTI JOIN (FROM internal.auto_labels WHERE version = $version || '+' || $labeller::TEXT)
    USING (source, incident_id, revision)
JOIN internal.revisions USING (source, incident_id, revision)
ORDER BY started_at DESC, source, incident_id;

-- name: renew
UPDATE internal.labels SET labelled_at = now() WHERE label_id IN (SELECT unnest($labels));
