-- name: items
SELECT
    item_id, version, source, vendor, private, incident_id, task, input, reference, split,
    started_at, provisional
FROM internal.benchmark_items
WHERE release = $release
ORDER BY started_at DESC NULLS LAST, item_id;

-- name: evidence
SELECT source, incident_id, findings FROM internal.evidence WHERE release = $release;

-- name: ends
-- An event is over when the last of its posts is, and no sooner than its label says.
WITH ends AS (
    SELECT source, event_id, ended_at
    FROM internal.posts JOIN internal.revisions USING (source, incident_id, revision)
    UNION ALL
    SELECT source, event_id, ended_at FROM internal.standing_labels WHERE standing = 1
)
SELECT item_id, max(ended_at) AS ended_at
FROM internal.current_items AS items
JOIN ends ON (ends.source, ends.event_id) = (items.source, items.incident_id)
WHERE ended_at IS NOT NULL
GROUP BY ALL;

-- name: releases
SELECT release FROM internal.releases;

-- name: asking
SELECT asking FROM internal.releases WHERE release = $release;

-- name: newest
SELECT mode, item_id, input_hash, arg_max(request, asked_at) AS request
FROM internal.questions
WHERE release = $release AND model = $model AND setup = $setup
GROUP BY ALL;

-- name: keep_zero_shot
-- Or the answers to items that this run does not choose would leave the board with the old setup.
INSERT OR IGNORE INTO internal.questions
SELECT * REPLACE ($setup AS setup)
FROM internal.questions
SEMI JOIN internal.setups USING (release, model, setup)
WHERE release = $release AND model = $model AND setup = $kindred AND setup <> $setup
    AND mode <> 'icl';

-- name: has_answer
SELECT count(*) > 0
FROM internal.questions
SEMI JOIN internal.answers USING (request)
WHERE release = $release AND model = $model AND setup = $setup;

-- name: under_other_prompts
SELECT model
FROM internal.setups AS setups
JOIN internal.prompts AS in_force USING (release)
WHERE release = $release AND setups.prompts <> in_force.prompts
ORDER BY model;

-- name: forget_overflows
-- A prompt that was too long cost nothing, and may fit now that the context has another length.
-- If no prompt of a setup has ever fitted, the server was at fault, and may have been mended.
DELETE FROM internal.answers
WHERE outcome = 'too_long' AND sample = 1 AND request IN (
    SELECT request
    FROM internal.questions
    JOIN internal.models USING (model)
    JOIN internal.answers USING (request)
    WHERE model = $model AND sample = 1
        AND request NOT IN (SELECT request FROM internal.questions WHERE release = '@forecasts')
    QUALIFY context_length IS DISTINCT FROM $context_length::INTEGER
        OR bool_and(outcome = 'too_long') OVER (PARTITION BY setup)
);

-- name: forget_overflowed_turns
-- An agent whose answer was forgotten above would get it again from its last turn.
DELETE FROM internal.answers
WHERE outcome = 'too_long'
    AND request IN (SELECT call FROM internal.turns ANTI JOIN internal.answers USING (request));

-- name: limit_steps
INSERT OR REPLACE INTO internal.step_limits
SELECT $release, steps
FROM internal.briefings
SEMI JOIN internal.answers USING (request)
WHERE steps IS NOT NULL AND request IN (SELECT unnest($requests::TEXT[]))
LIMIT 1;

-- name: note_retirement
INSERT OR IGNORE INTO internal.retirements VALUES ($model) RETURNING model;

-- name: setups
SELECT DISTINCT setup FROM internal.questions WHERE model = $model;

-- name: forget_unused_servers
-- So that a first try at a wrong address does not keep the name.
DELETE FROM internal.servers
WHERE model = $model AND model NOT IN (SELECT model FROM internal.setups)
    AND model NOT IN (SELECT model FROM internal.usage);

-- name: names_of_others
(SELECT model FROM internal.setups UNION SELECT model FROM internal.usage)
EXCEPT
SELECT model FROM internal.servers GROUP BY model HAVING bool_and(configuration = $configuration);

-- name: answer_counts
-- The numbers of answers that it has been asked for, which are paid for and may serve another.
SELECT DISTINCT max(sample)
FROM internal.answers
SEMI JOIN (FROM internal.questions WHERE model = $model AND mode <> 'agent') USING (request)
WHERE $model NOT IN (SELECT model FROM internal.models WHERE is_baseline)
GROUP BY request;

-- name: sibling_answers
-- For each request with no answers, those of its sibling that has most, in the order of sampling.
SELECT request, arg_max(answers, len(answers)) AS answers
FROM (SELECT unnest($requests::TEXT[]) AS request, unnest($siblings::TEXT[]) AS sibling)
JOIN (
    SELECT
        request AS sibling,
        list(struct_pack(text, confidence, outcome, unlikely_tokens, asked_without) ORDER BY sample)
            AS answers
    FROM internal.answers
    WHERE outcome <> 'too_long' AND request IN (SELECT unnest($siblings::TEXT[]))
    GROUP BY ALL
) USING (sibling)
ANTI JOIN internal.answers AS stored USING (request)
GROUP BY request;

-- name: models
SELECT model, cutoff, open_weights FROM internal.models ORDER BY model;

-- name: forget_borrowed
-- A name that was shown with answers which only another name bought has just got a version of its
-- own. Those answers leave its rows in every release, and not only in the one that is being asked.
DELETE FROM internal.setups
WHERE model = $model AND release <> '@forecasts'
    AND $model NOT IN (SELECT model FROM internal.usage)
    AND NOT EXISTS (FROM internal.servers WHERE model = $model AND configuration = $configuration)
    AND (release, setup) IN (
        SELECT (release, setup)
        FROM internal.questions
        SEMI JOIN internal.usage USING (request)
        WHERE model = $model
    );
