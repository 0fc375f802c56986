-- How often each model refuses, says nothing or is cut off.
SELECT
    model,
    mode,
    outcome,
    count(*) AS answers,
    100 * count(*) / sum(count(*)) OVER (PARTITION BY model, mode) AS percent
FROM predictions
GROUP BY model, mode, outcome
QUALIFY outcome <> 'ok'
ORDER BY percent DESC, model, mode, outcome;
