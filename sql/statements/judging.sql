-- name: unjudged
-- Two models that gave the same answer share one verdict. The newest items come first.
WITH newest AS (
    SELECT item_id, version, source, private, task, input, reference, started_at
    FROM internal.benchmark_items
    WHERE release = $release
        AND coalesce(task = $task, true)
        AND (len($sources::TEXT[]) = 0 OR list_contains($sources::TEXT[], source)
            OR list_contains($sources::TEXT[], 'all') AND NOT private)
    QUALIFY coalesce(
        row_number() OVER (PARTITION BY task ORDER BY started_at DESC NULLS LAST, item_id) <= $most,
        true
    )
)
SELECT
    version, answer_hash, source, private, task, input, reference,
    text AS answer,
    bool_or(outcome IN ('ok', 'cut_off') AND words > 0) AS is_answer
FROM internal.active_questions
JOIN newest USING (item_id, version)
JOIN internal.answers USING (request)
JOIN internal.models USING (model)
ANTI JOIN (
    SELECT * FROM internal.verdicts WHERE kind = 'judge' AND author = $judge
) USING (version, answer_hash)
WHERE release = $release AND rank = 1
    AND (coalesce(mode = $mode, true) OR is_baseline)
    AND (len($models::TEXT[]) = 0 OR list_contains($models::TEXT[], model))
GROUP BY version, answer_hash, source, private, task, input, reference, text
ORDER BY max(started_at) DESC NULLS LAST, version, answer_hash;
