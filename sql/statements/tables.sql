-- name: dataset
-- These statements read the `chosen_items` that `filter.choose` made.
WITH measured AS (
    SELECT
        *,
        unnest(CASE WHEN private THEN [source] ELSE [source, 'all'] END) AS scope,
        len(regexp_extract_all(input, '\S+')) AS input_words,
        len(regexp_extract_all(reference, '\S+')) AS reference_words
    FROM chosen_items
    JOIN internal.item_versions USING (version)
)
SELECT
    scope AS source,
    count(DISTINCT (measured.source, incident_id)) AS incidents,
    count(*) FILTER (task = 'root_cause') AS root_causes,
    count(*) FILTER (task = 'mitigation') AS mitigations,
    count(*) FILTER (split = 'test') AS test_items,
    round(avg(input_words), 4) AS input_words,
    round(avg(reference_words) FILTER (task = 'root_cause'), 4) AS root_cause_words,
    round(avg(reference_words) FILTER (task = 'mitigation'), 4) AS mitigation_words,
    min(day)::TEXT AS oldest,
    max(day)::TEXT AS newest,
    count(*) FILTER (tier = 'auto') AS auto,
    count(*) FILTER (tier = 'model') AS model,
    count(*) FILTER (tier = 'single') AS single,
    count(*) FILTER (tier = 'consensus') AS consensus
FROM measured
WHERE list_contains($sources, scope)
GROUP BY scope
ORDER BY list_position($sources, scope);

-- name: first_answers
SELECT model, position, CASE WHEN outcome IN ('ok', 'cut_off') THEN text ELSE '' END AS answer, reference
FROM internal.active_questions
JOIN chosen_items USING (release, item_id, input_hash)
JOIN internal.item_versions USING (version)
JOIN internal.answers USING (request)
WHERE release = $release AND task = $task AND mode = 'zero-shot' AND rank = 1;

-- name: verdicts
-- People's verdicts are pooled, with NULL for the judge.
WITH given AS (
    SELECT
        task, model, mode, verdict,
        unnest(CASE WHEN private THEN [source] ELSE [source, 'all'] END) AS scope,
        CASE kind WHEN 'judge' THEN author END AS judge
    FROM internal.active_questions
    JOIN chosen_items USING (release, item_id, input_hash)
    JOIN internal.answers USING (request)
    JOIN internal.verdicts USING (version, task, answer_hash)
    WHERE release = $release AND rank = 1 AND is_sampled
        AND verdicts.context = coalesce(told_context, chosen_items.context)
)
SELECT
    task, scope AS source, model, mode, judge, any_value(signature) AS signature,
    list(verdict) AS verdicts
FROM given
LEFT JOIN internal.judges USING (judge)
WHERE list_contains($sources, scope)
GROUP BY task, scope, model, mode, judge
ORDER BY task DESC, list_position($sources, scope), model, mode DESC, judge NULLS FIRST;
