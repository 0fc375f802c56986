-- On what share of items each model's ROUGE-L is above that of all the baselines.
WITH rouge AS (
    SELECT *, model IN ('constant', 'copy-input', 'nearest-incident') AS is_baseline
    FROM scores
    WHERE metric = 'rouge_l'
),
floors AS (
    SELECT item_id, max(top1) AS best_baseline FROM rouge WHERE is_baseline GROUP BY ALL
)
SELECT model, mode, task, count(*) AS items, 100 * avg((top1 > best_baseline)::INTEGER) AS percent
FROM rouge
JOIN floors USING (item_id)
WHERE NOT is_baseline
GROUP BY ALL
ORDER BY percent DESC, model, mode, task;
