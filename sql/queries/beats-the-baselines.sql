-- On what share of items each model's score is above that of all the baselines.
WITH ranking AS (
    SELECT *, model IN ('constant', 'copy-input', 'nearest-incident') AS is_baseline
    FROM scores
    WHERE metric = $metric
),
floors AS (
    SELECT item_id, max(top1) AS best_baseline FROM ranking WHERE is_baseline GROUP BY ALL
)
SELECT model, mode, task, count(*) AS items, 100 * avg((top1 > best_baseline)::INTEGER) AS percent
FROM ranking
JOIN floors USING (item_id)
WHERE NOT is_baseline
GROUP BY ALL
ORDER BY percent DESC, model, mode, task;
