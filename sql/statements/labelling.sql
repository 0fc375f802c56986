-- name: unlabelled
SELECT
    source, incident_id, revision, report,
    source IN (SELECT source FROM internal.sources WHERE kind = 'imported')
        AND status = 'postmortem' AS is_postmortem
FROM internal.posts
ANTI JOIN (FROM internal.standing_labels WHERE tier = 'auto' AND version = $version)
    USING (source, incident_id, revision)
JOIN internal.revisions USING (source, incident_id, revision)
WHERE is_main
ORDER BY started_at DESC, source, incident_id;

-- name: unwritten
-- A report that people have written whole needs no model. With a $source, its $id_hashes are
-- meant, pinned or not.
WITH standing AS MATERIALIZED (
    FROM internal.standing_labels
),
done AS (
    SELECT source, event_id
    FROM standing
    JOIN internal.cases AS cases USING (label_id)
    WHERE CASE tier
        WHEN 'auto' THEN false
        WHEN 'model' THEN version = $version OR (is_pinned AND $source::TEXT IS NULL)
        ELSE excluded IS NOT NULL
            OR (symptoms IS NOT NULL AND cases.root_cause IS NOT NULL AND cases.mitigation IS NOT NULL)
    END
)
SELECT
    source, incident_id, revision, report, coalesce(spans, []) AS spans,
    coalesce(root_cause, mitigation) IS NOT NULL AS has_answer,
    source IN (SELECT source FROM internal.sources WHERE kind = 'imported')
        AND status = 'postmortem' AS is_postmortem
FROM standing
ANTI JOIN done USING (source, event_id)
ANTI JOIN (FROM internal.declined_reports WHERE labeller = $labeller)
    USING (source, incident_id, revision)
JOIN internal.revisions AS post USING (source, incident_id, revision)
WHERE tier = 'auto' AND source IN $readable::TEXT[]
    AND ($source IS NULL OR (source = $source AND sha256(incident_id)[:16] IN $id_hashes::TEXT[]))
ORDER BY post.started_at DESC, source, incident_id;

-- name: count_written
SELECT count(*) FROM internal.labels WHERE tier = 'model' AND version = $version;

-- name: cost
SELECT
    count(*) AS calls, coalesce(sum(prompt_tokens + completion_tokens), 0) AS tokens,
    coalesce(sum(dollars), 0) AS dollars
FROM internal.usage
JOIN internal.labeller_requests USING (request)
WHERE source = $source AND model = $model;

-- name: renew
UPDATE internal.labels SET labelled_at = now() WHERE label_id IN (SELECT unnest($labels));
