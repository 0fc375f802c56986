-- name: open_cases
SELECT * EXCLUDE (position, title) FROM internal.open_cases ORDER BY position;

-- name: passed_over
-- Whoever reviewed an answer against a first opinion's reference has seen that person's work.
SELECT job, subject, annotator FROM internal.skips
UNION
SELECT 'annotate', annotations.subject, reviews.author
FROM internal.annotations AS annotations
JOIN internal.proposals USING (label_id)
JOIN internal.reviews AS reviews USING (version)
WHERE reviews.judged_at > annotations.submitted_at;

-- name: report
SELECT source, incident_id, revision, title, url, report, started_at, ended_at, updates
FROM internal.revisions
WHERE source = $source AND incident_id = $incident_id AND revision = $revision;

-- name: automatic_spans
SELECT spans
FROM internal.labels
WHERE source = $source AND incident_id = $incident_id AND revision = $revision AND tier = 'auto'
ORDER BY labelled_at DESC, label_id
LIMIT 1;

-- name: earlier_report
-- The text that people last labelled of this event, if it is not the present one.
SELECT report
FROM internal.labels
JOIN internal.posts AS posts USING (source, incident_id)
JOIN internal.revisions AS labelled USING (source, incident_id)
WHERE source = $source AND event_id = $event_id AND tier <> 'auto'
    AND labelled.revision = labels.revision AND report <> $report
ORDER BY labelled_at DESC
LIMIT 1;

-- name: opinions
SELECT
    annotator,
    is_blank,
    {'spans': spans, 'started_at': started_at, 'ended_at': ended_at, 'excluded': excluded} AS work
FROM internal.annotations
JOIN internal.labels USING (label_id)
WHERE subject = $subject
ORDER BY submitted_at;

-- name: consensus
SELECT label_id
FROM internal.labels
WHERE source = $source AND incident_id = $incident_id AND revision = $revision
    AND tier = 'consensus';

-- name: agreement
SELECT * FROM agreement ORDER BY source;

-- name: questions
-- The first-ranked zero-shot answers on the sample that no person has judged. Incidents that the
-- most models answered come first, so that a model's partial run does not empty the sample.
WITH answered AS MATERIALIZED (
    SELECT
        model, source, incident_id, task, version, input, reference, answer_hash, text AS answer,
        sha256($seed::TEXT || '/' || source || '/' || incident_id) AS lot
    FROM internal.asked
    JOIN internal.answers USING (request)
    WHERE release = '' AND mode = 'zero-shot' AND rank = 1 AND model IN (
        SELECT model FROM internal.models
        WHERE model IN $models::TEXT[] OR ($models::TEXT[] = [] AND NOT is_baseline)
    )
),
sampled AS (
    SELECT lot
    FROM answered
    GROUP BY source, lot
    QUALIFY row_number() OVER (PARTITION BY source ORDER BY count(DISTINCT model) DESC, lot) <= $size
)
SELECT source, task, version, input, reference, answer_hash, answer
FROM answered
SEMI JOIN sampled USING (lot)
ANTI JOIN internal.reviews USING (version, answer_hash)
GROUP BY ALL
ORDER BY min(lot), task DESC, answer_hash;
