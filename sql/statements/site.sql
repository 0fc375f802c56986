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

-- name: facts
-- No real site has an address under `.example`, and every one of the demo's has.
WITH public AS (
    FROM internal.sources WHERE NOT private
),
vendors AS (
    SELECT source, arg_max(vendor, is_current) AS vendor
    FROM (
        SELECT source, vendor, true AS is_current FROM public
        UNION
        SELECT source, vendor, false FROM internal.release_items
    )
    GROUP BY ALL
)
SELECT
    (
        SELECT coalesce(map(list(source ORDER BY source), list(vendor ORDER BY source)), MAP {})
        FROM vendors
    ) AS vendors,
    coalesce(bool_and(regexp_matches(site, '^https?://[^/]+\.example(/|$)')), false) AS is_invented,
    (arg_max(site_date, (stored_at, site_date)) FILTER (error IS NULL))::DATE AS as_of
FROM internal.crawls
SEMI JOIN public USING (source);

-- name: example
-- An item, with the first-ranked answers by mode and model.
WITH item AS MATERIALIZED (
    FROM internal.public_items WHERE release = '' AND item_id = $item
)
SELECT
    source, vendor, incident_id, title, task, input, reference, started_at,
    map(list(mode || '/' || model), list(text)) AS texts
FROM item
JOIN internal.active_questions AS questions USING (release, item_id)
JOIN internal.answers USING (request)
WHERE rank = 1 AND input_hash = sha256(input)[:16]
GROUP BY ALL;

-- name: posts
SELECT
    source, event_id,
    flatten(list([incident_id, coalesce(url, ''), coalesce(title, '')] ORDER BY incident_id)) AS names
FROM internal.posts
JOIN internal.revisions USING (source, incident_id, revision)
GROUP BY source, event_id;

-- name: without_items
-- Each public event that has no item, as its first post, with the names of all its posts.
SELECT
    source, vendor, coalesce(duplicate_of, incident_id) AS incident_id,
    first(title ORDER BY duplicate_of NULLS FIRST) AS title,
    first(started_at ORDER BY duplicate_of NULLS FIRST) AS started_at,
    first(stage ORDER BY duplicate_of NULLS FIRST) AS stage,
    flatten(list(
        [incident_id, coalesce(url, ''), coalesce(title, '')] ORDER BY incidents.incident_id
    )) AS names
FROM incidents
JOIN (SELECT source, vendor FROM internal.sources WHERE NOT private) USING (source)
GROUP BY source, vendor, coalesce(duplicate_of, incidents.incident_id)
HAVING NOT bool_or(incidents.stage = 'included')
ORDER BY 5 DESC NULLS LAST, 1, 3;

-- name: first_answers
WITH scored AS (
    SELECT model, mode, item_id, map(list(metric), list(top1)) AS scores
    FROM internal.item_scores
    WHERE release = '' AND NOT private
    GROUP BY ALL
),
judged AS (
    SELECT model, mode, item_id, list_sort(list(DISTINCT [kind, verdict])) AS verdicts
    FROM verdicts
    WHERE correct IS NOT NULL AND NOT outdated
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
ORDER BY scored.scores[$metric::TEXT] DESC NULLS LAST, is_baseline, model, mode DESC;

-- name: health
SELECT source, vendor, sites, state, problem, incidents, newest_incident, last_crawl
FROM source_health
JOIN (SELECT source, vendor, sites FROM internal.sources WHERE NOT private) USING (source)
ORDER BY lower(vendor), source;

-- name: funnel
SELECT source, stage, incidents
FROM funnel
SEMI JOIN (SELECT source FROM internal.sources WHERE NOT private) USING (source)
ORDER BY source, stage;

-- name: growth
SELECT
    date_trunc('month', started_at)::DATE AS month,
    count(*) FILTER (task = 'root_cause') AS root_cause,
    count(*) FILTER (task = 'mitigation') AS mitigation
FROM items
SEMI JOIN (SELECT source FROM internal.sources WHERE NOT private) USING (source)
WHERE started_at IS NOT NULL
GROUP BY ALL
ORDER BY month;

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
    count(*) FILTER (tier = 'model') AS model,
    count(*) FILTER (tier = 'single') AS single,
    count(*) FILTER (tier = 'consensus') AS consensus
FROM internal.public_items
WHERE release = ''
GROUP BY ALL
ORDER BY items DESC, source;
