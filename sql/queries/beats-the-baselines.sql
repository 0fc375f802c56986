-- On what share of items each model's score is above that of all the baselines.
WITH ranking AS (
    SELECT
        *,
        model IN ('constant', 'copy-input', 'nearest-incident', 'copy-findings', 'last-change')
            AS is_baseline
    FROM scores
    WHERE metric = $metric
),
compared AS (
    SELECT answer.model, answer.mode, answer.task, answer.top1 > max(baseline.top1) AS is_above
    FROM ranking AS answer
    JOIN ranking AS baseline USING (item_id)
    WHERE baseline.is_baseline AND NOT answer.is_baseline
        AND baseline.mode IN ('zero-shot', answer.mode)
    GROUP BY item_id, answer.model, answer.mode, answer.task, answer.top1
)
SELECT model, mode, task, count(*) AS items, 100 * avg(is_above::INTEGER) AS percent
FROM compared
GROUP BY ALL
ORDER BY percent DESC, model, mode, task;
