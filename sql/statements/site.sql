-- name: fingerprints
-- For the current data and each release, a number that changes when its public results do.
WITH items AS MATERIALIZED (
    FROM internal.public_items
),
scored_items AS MATERIALIZED (
    SELECT * EXCLUDE (input, reference) FROM internal.benchmark_items WHERE NOT private
),
parts AS (
    SELECT release, hash(items) AS part FROM items
    UNION ALL
    SELECT release, hash(model, mode, item_id, request)
    FROM internal.active_questions
    JOIN scored_items USING (release, item_id, input_hash)
    SEMI JOIN internal.answers USING (request)
    UNION ALL
    SELECT release, hash(model, mode, item_id, metric, top1, top5)
    FROM internal.scores_on('scored_items')
    UNION ALL
    SELECT release, hash(models) FROM internal.setups JOIN internal.models AS models USING (model)
    UNION ALL
    SELECT release, hash(verdicts) FROM internal.verdicts AS verdicts JOIN items USING (version, task)
    UNION ALL
    SELECT '', 0
)
SELECT release, sum(part) AS fingerprint FROM parts GROUP BY ALL;

-- name: first_answers
WITH scored AS (
    SELECT model, mode, item_id, map(list(metric), list(top1)) AS scores
    FROM internal.item_scores
    WHERE release = '' AND NOT private
    GROUP BY ALL
),
judged AS (
    SELECT model, mode, item_id, list(DISTINCT kind || ': ' || verdict) AS verdicts
    FROM verdicts
    WHERE correct IS NOT NULL
    GROUP BY ALL
)
SELECT
    item_id, model, mode, is_baseline, text, outcome,
    coalesce(scores, MAP {}) AS scores,
    coalesce(verdicts, []) AS verdicts
FROM internal.asked
JOIN internal.answers USING (request)
JOIN internal.models USING (model)
LEFT JOIN scored USING (model, mode, item_id)
LEFT JOIN judged USING (model, mode, item_id)
WHERE release = '' AND NOT private AND rank = 1
ORDER BY is_baseline, model, mode DESC;

-- name: health
SELECT source, vendor, state, problem, incidents, newest_incident, last_crawl
FROM source_health
JOIN (SELECT source, vendor FROM internal.sources WHERE NOT private) USING (source)
ORDER BY source;

-- name: funnel
SELECT source, stage, incidents
FROM funnel
SEMI JOIN (SELECT source FROM internal.sources WHERE NOT private) USING (source)
ORDER BY source, stage;

-- name: growth
SELECT source, date_trunc('month', started_at)::DATE AS month, count(*) AS items
FROM internal.public_items
WHERE release = '' AND started_at IS NOT NULL
GROUP BY ALL
ORDER BY source, month;

-- name: composition
SELECT
    source,
    count(DISTINCT incident_id) AS incidents,
    count(*) AS items,
    count(*) FILTER (task = 'root_cause') AS root_cause,
    count(*) FILTER (task = 'mitigation') AS mitigation,
    count(*) FILTER (split = 'test') AS test,
    count(*) FILTER (provisional) AS provisional,
    count(*) FILTER (tier = 'auto') AS auto,
    count(*) FILTER (tier = 'single') AS single,
    count(*) FILTER (tier = 'consensus') AS consensus
FROM internal.public_items
WHERE release = ''
GROUP BY ALL
ORDER BY source;
