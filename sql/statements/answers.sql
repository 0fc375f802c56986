-- name: complete
SELECT request FROM internal.answers WHERE sample = 1;

-- name: begun
SELECT request, text, confidence, outcome, unlikely_tokens
FROM internal.unranked_answers
ORDER BY sample;

-- name: forget_begun
DELETE FROM internal.unranked_answers WHERE request IN (SELECT unnest($requests::TEXT[]));

-- name: first_texts
SELECT request, text
FROM internal.answers
WHERE sample = 1 AND request IN (SELECT unnest($requests::TEXT[]));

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
