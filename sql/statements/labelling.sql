-- name: unlabelled
-- Those with no label by this $version of the default labeller, newest first.
SELECT
    source, incident_id, revision, report,
    source IN (SELECT source FROM internal.sources WHERE private) AS is_private,
    source IN (SELECT source FROM internal.sources WHERE kind = 'imported')
        AND status = 'postmortem' AS is_postmortem,
    coalesce(date_diff('minute', started_at, ended_at), 0) AS minutes
FROM internal.posts
ANTI JOIN (FROM internal.standing_labels WHERE tier = 'auto' AND version = $version)
    USING (source, incident_id, revision)
JOIN internal.revisions USING (source, incident_id, revision)
WHERE is_main
ORDER BY started_at DESC, source, incident_id;

-- name: unwritten
-- Those that a model's $version has neither written nor, as $labeller, declined.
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
    [
        task FOR task IN ['root_cause', 'mitigation']
        IF if(task = 'root_cause', cases.root_cause, cases.mitigation).objection IS NULL
    ] AS answered,
    source IN (SELECT source FROM internal.sources WHERE kind = 'imported')
        AND status = 'postmortem' AS is_postmortem
FROM standing
ANTI JOIN done USING (source, event_id)
ANTI JOIN (FROM internal.declined_reports WHERE labeller = $labeller)
    USING (source, incident_id, revision)
JOIN internal.cases AS cases USING (label_id)
JOIN internal.revisions AS post USING (source, incident_id, revision)
WHERE tier = 'auto' AND source IN $readable::TEXT[]
    AND ($source IS NULL OR (source = $source AND sha256(incident_id)[:16] IN $id_hashes::TEXT[]))
ORDER BY post.started_at DESC, source, incident_id;

-- name: built_in
-- The public main posts among $keys that do not have this $version of their built-in case.
WITH standing AS MATERIALIZED (
    FROM internal.standing_labels
    WHERE source || '/' || incident_id IN (SELECT unnest($keys::TEXT[]))
)
SELECT
    source, incident_id, revision, report, coalesce(spans, []) AS spans,
    [
        task FOR task IN ['root_cause', 'mitigation']
        IF if(task = 'root_cause', cases.root_cause, cases.mitigation).objection IS NULL
    ] AS answered,
    (source, event_id) IN (SELECT (source, event_id) FROM standing WHERE tier = 'model' AND author <> $author)
        AS is_written
FROM standing
ANTI JOIN (FROM standing WHERE tier = 'model' AND version = $version) USING (source, event_id)
SEMI JOIN (FROM internal.sources WHERE NOT private) USING (source)
JOIN internal.cases AS cases USING (label_id)
JOIN internal.revisions USING (source, incident_id, revision)
WHERE tier = 'auto'
ORDER BY source, incident_id;

-- name: withdraw_built_in
INSERT OR IGNORE INTO internal.withdrawn_labels
SELECT label_id FROM internal.labels WHERE tier = 'model' AND author = $author;

-- name: count_written
-- The cases of a $version that have an answer.
SELECT count(*) FROM internal.labels
WHERE tier = 'model' AND version = $version AND coalesce(root_cause, mitigation) IS NOT NULL;

-- name: cost
SELECT
    count(*) AS calls, coalesce(sum(prompt_tokens + completion_tokens), 0) AS tokens,
    coalesce(sum(dollars), 0) AS dollars
FROM internal.usage
JOIN internal.labeller_requests USING (request)
WHERE source = $source AND model = $model AND purpose <> 'agent';

-- name: renew
UPDATE internal.labels SET labelled_at = $now WHERE label_id IN (SELECT unnest($labels));
