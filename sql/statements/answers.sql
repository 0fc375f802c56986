-- name: complete
SELECT request FROM internal.answers WHERE sample = 1;

-- name: begun
SELECT request, text, confidence, outcome, unlikely_tokens, asked_without
FROM internal.unranked_answers
ORDER BY sample;

-- name: forget_begun
DELETE FROM internal.unranked_answers WHERE request IN (SELECT unnest($requests::TEXT[]));

-- name: first
SELECT request, text, confidence, outcome, unlikely_tokens, asked_without
FROM internal.answers
WHERE sample = 1 AND request IN (SELECT unnest($requests::TEXT[]));

-- name: servers
-- Each name that has bought answers, with the servers that it asked under a configuration.
SELECT
    model, count(server) > 0 AS has_record,
    list(server) FILTER (configuration = $configuration) AS servers
FROM (SELECT DISTINCT model FROM internal.usage)
LEFT JOIN internal.servers USING (model)
GROUP BY model;

-- name: sources
SELECT source, private FROM internal.sources;

-- name: outcomes
SELECT outcome, count(*) AS answers
FROM internal.answers
WHERE request IN (SELECT unnest($requests::TEXT[]))
GROUP BY ALL
ORDER BY answers DESC, outcome;

-- name: totals
SELECT
    model,
    count(*) FILTER (rank = 1) AS answered,
    count(*) FILTER (outcome = 'cut_off') AS cut_off,
    count(*) FILTER (outcome = 'refused') AS refused,
    count(*) FILTER (outcome = 'filtered') AS filtered,
    count(*) FILTER (outcome = 'too_long') AS too_long,
    count(*) FILTER (outcome = 'empty') AS empty
FROM predictions
GROUP BY model;

-- name: room
SELECT coalesce(max(tokens), 0) FROM internal.rooms WHERE configuration = $configuration;

-- name: any_with_text
SELECT EXISTS (
    FROM internal.answers
    WHERE sample = 1 AND text <> ''
        AND request IN (SELECT request FROM internal.usage WHERE model = $model)
);

-- name: in_vain
-- Those of these pending requests that so many runs have paid for. None, unless the model has
-- answered more than it failed: a faulty setup may garble only long prompts, and pass the control.
WITH bought AS (FROM internal.usage WHERE model = $model)
SELECT request
FROM bought
WHERE request IN (SELECT unnest($keys::TEXT[]))
GROUP BY request
QUALIFY count(DISTINCT coalesce(run, call_id::TEXT)) >= $runs AND count(*) OVER () < (
    SELECT count(DISTINCT request) FROM bought SEMI JOIN internal.answers USING (request)
);
