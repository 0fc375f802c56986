-- name: items
-- These statements read the `chosen_items` that `filter.choose` made.
SELECT item_id, source, private, incident_id, task, tier, split, day
FROM chosen_items
ORDER BY position;

-- name: keep_after
CREATE OR REPLACE TEMP TABLE chosen_items AS
SELECT * REPLACE (row_number() OVER (ORDER BY item_id) - 1 AS position)
FROM chosen_items
WHERE day > $after;

-- name: models
SELECT model AS name, is_baseline, open_weights, cutoff
FROM internal.models
WHERE model IN (SELECT model FROM internal.setups WHERE release = $release)
ORDER BY model;

-- name: signatures
SELECT metric, signature FROM internal.metrics WHERE release = $release;

-- name: predates
SELECT release FROM internal.releases
WHERE release = $release AND NOT json_exists(scoring, '$.signatures.' || $metric::TEXT);

-- name: scores
-- Here and below, the lists of a row are in one order, whichever that is.
SELECT
    model, mode, metric,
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
        avg((outcome <> 'ok')::INTEGER) AS failed
    FROM internal.answers
    GROUP BY ALL
),
bills AS (
    SELECT request, sum(dollars) AS dollars FROM internal.usage GROUP BY ALL
)
SELECT
    model, mode,
    list(position) AS positions,
    list(answers) AS answers,
    list(words) AS words,
    list(failed) AS failed,
    list(coalesce(dollars, 0)) AS dollars
FROM internal.active_questions
JOIN chosen_items USING (release, item_id, input_hash)
JOIN replies USING (request)
LEFT JOIN bills USING (request)
WHERE release = $release
GROUP BY ALL
ORDER BY model, mode DESC;

-- name: judges
-- How each judge's verdicts, as correct or not, stand to people's on the same answers.
WITH given AS (
    SELECT *, starts_with(verdict, 'correct') AS correct
    FROM internal.verdicts
    WHERE verdict IS NOT NULL AND (version, task) IN (SELECT (version, task) FROM chosen_items)
),
people AS (
    SELECT * FROM given WHERE kind = 'person' AND is_sampled
)
SELECT
    judged.author AS name,
    signature,
    count(*) FILTER (judged.correct AND people.correct) AS both_accept,
    count(*) FILTER (judged.correct AND NOT people.correct) AS scorer_accepts,
    count(*) FILTER (NOT judged.correct AND people.correct) AS person_accepts,
    count(*) FILTER (NOT judged.correct AND NOT people.correct) AS both_reject
FROM given AS judged
JOIN internal.judges AS in_force ON in_force.judge = judged.author
LEFT JOIN people USING (version, task, answer_hash)
WHERE judged.kind = 'judge'
GROUP BY ALL
ORDER BY max(judged.judged_at) DESC, name;

-- name: match_agreement
WITH compared AS (
    SELECT score >= $least AS by_match, starts_with(reviews.verdict, 'correct') AS by_person
    FROM internal.reviews AS reviews
    JOIN chosen_items USING (version)
    JOIN internal.pair_scores USING (answer_hash, reference_hash, context)
    WHERE signature = $signature AND is_sampled
)
SELECT
    count(*) FILTER (by_match AND by_person) AS both_accept,
    count(*) FILTER (by_match AND NOT by_person) AS scorer_accepts,
    count(*) FILTER (NOT by_match AND by_person) AS person_accepts,
    count(*) FILTER (NOT by_match AND NOT by_person) AS both_reject
FROM compared;

-- name: verdicts
SELECT
    model, mode, author AS judge,
    list(position) AS positions,
    list(starts_with(verdict, 'correct')) AS correct
FROM internal.active_questions
JOIN chosen_items USING (release, item_id, input_hash)
JOIN internal.answers USING (request)
JOIN internal.verdicts USING (version, task, answer_hash)
WHERE release = $release AND rank = 1 AND kind = 'judge' AND verdict IS NOT NULL
GROUP BY ALL;

-- name: model_names
SELECT model FROM internal.models;
