-- name: items
-- These statements read the `chosen_items` that `filter.choose` made.
SELECT item_id, source, private, incident_id, task, tier, split, day, coalesce(failure_type, 'other') AS failure_type
FROM chosen_items
ORDER BY position;

-- name: keep_after
CREATE OR REPLACE TEMP TABLE chosen_items AS
SELECT * REPLACE (row_number() OVER (ORDER BY item_id) - 1 AS position)
FROM chosen_items
WHERE day > $after;

-- name: with_examples
SELECT item_id FROM internal.items_with_examples WHERE release = $release;

-- name: models
SELECT model AS name, * EXCLUDE (release, model)
FROM internal.entrants
WHERE release = $release
ORDER BY model;

-- name: scores
-- Here and below, the lists of a row are in one order, whichever that is.
SELECT
    model, mode, metric, signature,
    coalesce(judge, '') AS judge,
    CASE metric WHEN 'judge' THEN scope ELSE '' END AS scope,
    list(position) AS positions,
    list(top1) AS top1,
    list(coalesce(top5, 'NaN')) AS top5
FROM internal.scores_on('chosen_items')
JOIN chosen_items USING (release, item_id)
WHERE release = $release AND list_contains($metrics::TEXT[], metric)
GROUP BY ALL;

-- name: answers
WITH replies AS (
    SELECT
        request,
        least(count(*), 5) AS answers,
        max(words) FILTER (rank = 1) AS words,
        avg((outcome <> 'ok')::INTEGER) AS failed,
        max(contains(asked_without, 'temperature')::INTEGER) AS no_temperature,
        -- Some servers take the parameter, and send none.
        max((
            contains(asked_without, 'logprobs') OR (ranked_by = 'agreement' AND outcome = 'ok')
        )::INTEGER) AS no_logprobs
    FROM internal.answers
    GROUP BY ALL
),
agents AS (
    SELECT request, least(count(*) FILTER (step <> 'answer'), any_value(steps)) AS steps
    FROM internal.turns
    JOIN internal.briefings USING (request)
    GROUP BY ALL
)
SELECT
    model, mode,
    list(position) AS positions,
    list(answers) AS answers,
    list(words) AS words,
    list(failed) AS failed,
    list(no_temperature) AS no_temperature,
    list(no_logprobs) AS no_logprobs,
    list(coalesce(dollars, 0)) AS dollars,
    list(coalesce(seconds, 'NaN')) AS seconds,
    list(coalesce(steps::DOUBLE, 'NaN')) AS steps
FROM internal.active_questions
JOIN chosen_items USING (release, item_id, input_hash)
JOIN replies USING (request)
LEFT JOIN internal.bills USING (request)
LEFT JOIN agents USING (request)
WHERE release = $release
GROUP BY ALL
ORDER BY model, mode DESC;

-- name: imported_answers
SELECT model, mode, position, text, reference
FROM internal.active_questions
JOIN chosen_items USING (release, item_id, input_hash)
JOIN internal.item_versions USING (version)
JOIN internal.answers USING (request)
WHERE rank = 1 AND model IN $models::TEXT[];

-- name: usage
SELECT
    model, sum(prompt_tokens)::BIGINT AS read, sum(completion_tokens)::BIGINT AS written,
    sum(dollars) AS dollars
FROM (
    SELECT DISTINCT model, request
    FROM internal.active_questions
    JOIN chosen_items USING (release, item_id, input_hash)
    WHERE model IN $models::TEXT[] AND coalesce(mode = $mode, true)
)
JOIN internal.bills USING (request)
GROUP BY ALL
ORDER BY model;

-- name: agreements
-- How each scorer's "correct" stands to people's on the same answers.
WITH scorers AS (
    SELECT signature, ($least::DOUBLE[])[list_position($metrics::TEXT[], metric)] AS least_correct
    FROM (
        SELECT signature, metric FROM internal.metrics WHERE release = $release
        UNION
        SELECT signature, 'judge' FROM internal.judges
    )
),
compared AS (
    SELECT
        signature, score >= least_correct AS by_scorer,
        starts_with(reviews.verdict, 'correct') AS by_person
    FROM internal.reviews AS reviews
    JOIN (SELECT DISTINCT version, reference_hash, context AS item_context FROM chosen_items)
        USING (version)
    JOIN internal.pair_scores USING (answer_hash, reference_hash)
    JOIN scorers USING (signature)
    WHERE is_sampled AND context IN ('', item_context)
)
SELECT
    signature,
    count(*) FILTER (by_scorer AND by_person) AS both_accept,
    count(*) FILTER (by_scorer AND NOT by_person) AS scorer_accepts,
    count(*) FILTER (NOT by_scorer AND by_person) AS person_accepts,
    count(*) FILTER (NOT by_scorer AND NOT by_person) AS both_reject
FROM compared
GROUP BY ALL;

-- name: model_names
SELECT model FROM internal.models;
