-- What each paid model has cost for 1,000 items, and for each point of its score over the best baseline.
WITH ranking AS (
    SELECT
        *,
        model IN ('constant', 'copy-input', 'nearest-incident', 'copy-findings', 'last-change')
            AS is_baseline
    FROM scores
    WHERE metric = $metric
),
leads AS (
    SELECT answer.model, answer.mode, count(*) AS items, avg(answer.top1 - baseline.top1) AS lead
    FROM ranking AS answer
    JOIN ranking AS baseline USING (item_id)
    WHERE baseline.is_baseline AND NOT answer.is_baseline
        AND baseline.mode IN ('zero-shot', answer.mode)
    GROUP BY answer.model, answer.mode, baseline.model
),
margins AS (
    SELECT model, mode, max(items) AS items, min(lead) AS margin FROM leads GROUP BY ALL
),
bills AS (
    SELECT model, purpose AS mode, sum(dollars) AS dollars FROM costs GROUP BY ALL
)
SELECT
    model,
    mode,
    items,
    margin,
    1000 * dollars / items AS dollars_per_1000,
    CASE WHEN margin > 0 THEN dollars_per_1000 / margin END AS dollars_per_point
FROM margins
JOIN bills USING (model, mode)
WHERE dollars > 0
ORDER BY dollars_per_point, model, mode;
