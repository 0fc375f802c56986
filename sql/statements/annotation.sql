-- name: sources
SELECT source, private FROM internal.sources ORDER BY source;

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
WHERE reviews.judged_at > annotations.submitted_at
UNION
-- Whoever proposed a settlement last waits for the other's reply.
SELECT 'adjudicate', subject, arg_max(annotator, stored_at) FROM internal.decisions GROUP BY subject;

-- name: outdated
SELECT DISTINCT author, source, version || '/' || answer_hash AS subject FROM internal.outdated_reviews;

-- name: report
SELECT source, incident_id, revision, title, url, report, started_at, ended_at, updates
FROM internal.revisions
WHERE source = $source AND incident_id = $incident_id AND revision = $revision;

-- name: standing
-- As internal.standing_labels, the best first, but without what annotators made of this text.
WITH opinions AS (
    SELECT list(annotator) AS annotators
    FROM (
        SELECT subject, annotator FROM internal.annotations
        UNION SELECT subject, annotator FROM internal.decisions
    )
    WHERE subject = sha256($source || '/' || $report)[:16]
)
SELECT tier, author, labelled_at, report, work, "case", texts
FROM internal.labels
JOIN internal.posts AS posts USING (source, incident_id)
JOIN internal.revisions AS labelled USING (source, incident_id)
JOIN internal.marks USING (label_id)
ANTI JOIN internal.withdrawn_labels USING (label_id)
CROSS JOIN opinions
WHERE source = $source AND event_id = $event_id AND labelled.revision = labels.revision
    AND CASE tier
        WHEN 'auto' THEN incident_id = $incident_id AND labels.revision <= $revision
        WHEN 'model' THEN incident_id = $incident_id AND labels.revision = $revision
        ELSE report <> $report OR NOT coalesce(string_split(author, ' + ') && annotators, false)
    END
QUALIFY row_number() OVER (
    PARTITION BY tier
    ORDER BY
        CASE WHEN tier = 'auto' THEN labels.revision END DESC,
        labelled_at DESC,
        author = 'sheet' DESC,
        label_id
) = 1
ORDER BY list_position(['consensus', 'single', 'model', 'auto'], tier);

-- name: unseen
SELECT label_id
FROM internal.labels
ANTI JOIN internal.withdrawn_labels USING (label_id)
WHERE source = $source AND incident_id = $incident_id AND labelled_at > $seen_at
    AND tier = 'single' AND author IN ('import', 'sheet')
    AND label_id NOT IN (SELECT label_id FROM internal.annotations)
ORDER BY labelled_at DESC, author = 'sheet' DESC
LIMIT 1;

-- name: earlier_report
-- The text that people last labelled of this event, if it is not the present one.
SELECT report
FROM internal.labels
JOIN internal.posts AS posts USING (source, incident_id)
JOIN internal.revisions AS labelled USING (source, incident_id)
WHERE source = $source AND event_id = $event_id AND tier IN ('single', 'consensus')
    AND labelled.revision = labels.revision AND report <> $report
ORDER BY labelled_at DESC
LIMIT 1;

-- name: opinions
SELECT annotator, is_blank, submitted_at, work, "case", texts
FROM internal.annotations
JOIN internal.marks USING (label_id)
WHERE subject = $subject
ORDER BY submitted_at;

-- name: decisions
SELECT annotator, false AS is_blank, submitted_at, work, "case", texts
FROM internal.decisions
JOIN internal.marks USING (label_id)
WHERE subject = $subject
ORDER BY stored_at;

-- name: consensus
SELECT string_split(author, ' + ')
FROM internal.labels
ANTI JOIN internal.withdrawn_labels USING (label_id)
WHERE source = $source AND incident_id = $incident_id AND revision = $revision
    AND tier = 'consensus';

-- name: withdraw_labels
INSERT OR IGNORE INTO internal.withdrawn_labels
SELECT label_id
FROM internal.labels
WHERE source = $source AND incident_id = $incident_id AND revision = $revision
    AND tier IN ('single', 'consensus') AND list_contains(string_split(author, ' + '), $annotator);

-- name: withdraw_decision
DELETE FROM internal.decisions WHERE subject = $subject AND annotator = $annotator;

-- name: agreement
SELECT * FROM agreement WHERE source IN $sources::TEXT[] ORDER BY source;

-- name: questions
-- First-ranked zero-shot answers that wait for a person: those on the random sample, and of the
-- others those on which the metric and a judge disagree, the furthest apart first. Incidents that the
-- most models answered are sampled first, so that a model's partial run does not empty the sample.
WITH answered AS MATERIALIZED (
    SELECT
        model, source, incident_id, task, version, input, reference, answer_hash, text AS answer,
        reference_hash, context,
        sha256($seed::TEXT || '/' || source || '/' || incident_id) AS lot
    FROM internal.asked
    JOIN internal.answers USING (request)
    WHERE release = '' AND mode = 'zero-shot' AND rank = 1 AND model IN (
        SELECT model FROM internal.models
        WHERE model IN $models::TEXT[] OR ($models::TEXT[] = [] AND NOT is_baseline)
    )
),
sampled AS (
    SELECT lot, true AS is_sampled
    FROM answered
    GROUP BY source, lot
    QUALIFY row_number() OVER (PARTITION BY source ORDER BY count(DISTINCT model) DESC, lot) <= $size
),
contested AS (
    SELECT
        answer_hash, reference_hash, judged.context, max(abs(judged.score - estimated.score)) AS gap
    FROM internal.pair_scores AS judged
    JOIN internal.pair_scores AS estimated USING (answer_hash, reference_hash)
    WHERE estimated.context IN ('', judged.context)
        AND judged.signature IN (SELECT signature FROM internal.judges)
        AND estimated.signature = (
            SELECT signature FROM internal.metrics WHERE release = '' AND metric = $metric
        )
        AND (judged.score > 0) <> (estimated.score >= $least_correct)
    GROUP BY ALL
),
drawn AS (
    SELECT * REPLACE (is_sampled IS NOT NULL AS is_sampled)
    FROM answered
    LEFT JOIN sampled USING (lot)
    LEFT JOIN contested USING (answer_hash, reference_hash, context)
    WHERE is_sampled OR gap IS NOT NULL
)
SELECT is_sampled, source, task, version, input, reference, answer_hash, answer
FROM drawn
-- The sample must not lack an answer for having been contested before it was drawn.
WHERE NOT EXISTS (
    FROM internal.reviews AS given
    WHERE (given.version, given.answer_hash) = (drawn.version, drawn.answer_hash)
        AND (given.is_sampled OR NOT drawn.is_sampled)
)
GROUP BY ALL
ORDER BY max(gap) FILTER (NOT is_sampled) DESC, min(lot), task DESC, answer_hash;

-- name: case
-- The text with this hash, whether or not it is queued. It is best the one that people labelled.
WITH opinions AS (
    SELECT annotator, reason, submitted_at, incident_id, revision
    FROM internal.annotations
    JOIN internal.labels USING (label_id)
    WHERE subject = $subject
)
SELECT
    $subject AS subject, source, coalesce(event_id, incident_id) AS event_id, incident_id, revisions.revision,
    ARRAY(SELECT annotator FROM opinions ORDER BY submitted_at) AS annotators,
    (SELECT coalesce(arg_min(reason, submitted_at), 'new') FROM opinions) AS first_reason,
    'reopened' AS reason
FROM internal.revisions AS revisions
LEFT JOIN internal.posts USING (source, incident_id)
WHERE sha256(source || '/' || report)[:16] = $subject
ORDER BY
    (incident_id, revisions.revision) IN (SELECT (incident_id, revision) FROM opinions) DESC,
    is_main DESC,
    revisions.revision DESC
LIMIT 1;

-- name: reviewed
WITH review AS (
    FROM internal.reviews WHERE author = $annotator AND version || '/' || answer_hash = $subject
),
events AS (
    SELECT DISTINCT source, task, sha256(source || '/' || incident_id || '/' || task)[:16] AS item_id
    FROM internal.revisions, (VALUES ('root_cause'), ('mitigation')) AS tasks(task)
)
SELECT source, task, version, input, reference, answer_hash, text AS answer, verdict, reason
FROM review
JOIN internal.item_versions USING (version)
JOIN internal.answers USING (answer_hash)
JOIN internal.questions USING (request, input_hash)
JOIN events USING (item_id)
LIMIT 1;

-- name: submissions
WITH labelled AS (
    SELECT 'annotate' AS activity, subject, annotator, label_id, submitted_at FROM internal.annotations
    UNION ALL
    SELECT 'adjudicate', subject, annotator, label_id, stored_at FROM internal.decisions
),
readable AS (
    SELECT sha256(source || '/' || incident_id || '/' || task)[:16] AS item_id
    FROM internal.revisions, (VALUES ('root_cause'), ('mitigation')) AS tasks(task)
    WHERE source IN $sources::TEXT[]
),
judged AS (
    FROM internal.reviews
    JOIN internal.item_versions USING (version)
    SEMI JOIN (FROM internal.questions SEMI JOIN readable USING (item_id)) USING (input_hash)
    WHERE author = $annotator
),
texts AS (
    SELECT answer_hash, any_value(text) AS text
    FROM internal.answers
    SEMI JOIN judged USING (answer_hash)
    GROUP BY ALL
)
SELECT
    activity, subject, submitted_at, title, cases.root_cause['text'] AS excerpt, NULL AS verdict,
    excluded AS remark
FROM labelled
JOIN internal.labels USING (label_id)
LEFT JOIN internal.cases AS cases USING (label_id)
JOIN internal.revisions USING (source, incident_id, revision)
WHERE annotator = $annotator AND source IN $sources::TEXT[]
UNION ALL
SELECT
    if(is_sampled, 'review', 'contested'), version || '/' || answer_hash, judged_at,
    split_part(input, chr(10), 1), text, verdict, reason
FROM judged
JOIN texts USING (answer_hash);
