-- name: board
-- Models that answered 95% of a cell's items are ranked, on the items that they all answered.
WITH coverages AS (
    SELECT model, mode, task, coverage, coverage >= 0.95 AS is_complete
    FROM leaderboard
    WHERE source = $source AND metric = $metric
),
chosen AS (
    SELECT *
    FROM internal.item_scores
    JOIN coverages USING (model, mode, task)
    WHERE release = '' AND metric = $metric AND (source = $source OR $source = 'all' AND NOT private)
),
shared AS (
    SELECT task, mode, item_id
    FROM chosen
    WHERE is_complete
    GROUP BY ALL
    HAVING count(*) = (
        SELECT count(*) FROM coverages
        WHERE is_complete AND (coverages.task, coverages.mode) = (chosen.task, chosen.mode)
    )
),
means AS (
    SELECT task, mode, model, is_complete, coverage,
        avg(top1) AS top1, avg(top5) AS top5, count(*) AS items
    FROM chosen
    WHERE NOT is_complete OR (task, mode, item_id) IN (SELECT (task, mode, item_id) FROM shared)
    GROUP BY ALL
)
SELECT
    task,
    mode,
    CASE WHEN is_complete AND items >= 20 THEN
        rank() OVER (PARTITION BY task, mode, is_complete ORDER BY top1 DESC)
    END AS rank,
    model,
    $metric AS metric,
    top1,
    top5,
    items,
    coverage
FROM means
ORDER BY task DESC, mode DESC, is_complete DESC, top1 DESC;
