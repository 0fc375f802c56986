-- A model's mean over the items that it answered. `cloudir leaderboard` ranks, on shared items.
-- model: The model's name.
-- mode: zero-shot, icl, evidence or agent.
-- task: root_cause or mitigation.
-- source: A source's name, or all for every source that is not private.
-- metric: As in scores.
-- top1: The mean score of the first-ranked answers.
-- top5: The mean of the best score among the first five.
-- items: How many items the means rest on.
-- coverage: Those items as a share of all that the mode asks: icl asks only test items that have an example, and evidence and agent only cases with three findings or more.
-- imported: As in predictions.
CREATE OR REPLACE VIEW leaderboard AS
WITH live_items AS MATERIALIZED (
    SELECT * EXCLUDE (input, reference) FROM internal.benchmark_items WHERE release = ''
),
scoped AS MATERIALIZED (
    SELECT
        item_id, task,
        unnest(CASE WHEN private THEN [source] ELSE [source, 'all'] END) AS scope,
        split = 'test' AND item_id IN (SELECT item_id FROM internal.with_examples('live_items'))
        -- Other rules for examples ask more, as leave-one-out does the pool.
        OR (item_id, input_hash) IN (
            SELECT (item_id, input_hash)
            FROM internal.active_questions
            WHERE release = '' AND mode = 'icl'
        ) AS is_icl,
        (source, incident_id) IN (
            SELECT (source, incident_id) FROM internal.evidence WHERE release = ''
        ) AS has_findings
    FROM live_items
),
totals AS (
    SELECT
        scope, task, count(*) AS every_item, count(*) FILTER (is_icl) AS icl_items,
        count(*) FILTER (has_findings) AS evidence_items
    FROM scoped
    GROUP BY ALL
),
means AS (
    SELECT
        model, mode, task, scope, metric, avg(top1) AS top1, count(*) AS items,
        CASE count(top5) WHEN count(*) THEN avg(top5) END AS top5
    FROM (SELECT * EXCLUDE (scope) FROM internal.scores_on('live_items'))
    JOIN scoped USING (item_id)
    GROUP BY ALL
)
SELECT
    model, mode, task, scope AS source, metric, top1, top5, items,
    items / CASE mode WHEN 'zero-shot' THEN every_item WHEN 'icl' THEN icl_items ELSE evidence_items END
        AS coverage, imported
FROM means
JOIN (FROM internal.entrants WHERE release = '') USING (model)
JOIN totals USING (scope, task);
