-- A model's mean over the items that it answered. `cloudir leaderboard` ranks, on shared items.
-- model: The model's name.
-- mode: zero-shot or icl.
-- task: root_cause or mitigation.
-- source: A source's name, or all for every source that is not private.
-- metric: bleu4, rouge_l, meteor or bertscore.
-- top1: The mean score of the first-ranked answers.
-- top5: The mean of the best score among the first five.
-- items: How many items the means rest on.
-- coverage: Those items as a share of all that the mode asks: icl asks only the test split.
CREATE OR REPLACE VIEW leaderboard AS
WITH scopes AS (
    SELECT source, source AS scope FROM internal.sources
    UNION ALL
    SELECT source, 'all' FROM internal.sources WHERE NOT private
),
totals AS (
    SELECT scope, task, count(*) AS every_item, count(*) FILTER (split = 'test') AS test_items
    FROM items
    JOIN scopes USING (source)
    GROUP BY ALL
),
means AS (
    SELECT model, mode, task, scope, metric, avg(top1) AS top1, avg(top5) AS top5, count(*) AS items
    FROM scores
    JOIN scopes USING (source)
    GROUP BY ALL
)
SELECT
    model, mode, task, scope AS source, metric, top1, top5, items,
    items / CASE mode WHEN 'icl' THEN test_items ELSE every_item END AS coverage
FROM means
JOIN totals USING (scope, task);
