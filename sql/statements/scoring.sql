-- name: unscored
-- Models that gave the same answer share one score. Public pairs come first, then the newest items,
-- which also keeps the pairs of one reference together.
WITH chosen AS (
    SELECT
        model, mode, request,
        chosen_items.* REPLACE (
            CASE WHEN $reads_input THEN coalesce(told_context, chosen_items.context) ELSE '' END
                AS context
        ),
        coalesce(briefings.text, input) AS input, reference
    FROM chosen_items
    JOIN internal.active_questions USING (release, item_id, input_hash)
    JOIN internal.item_versions USING (version)
    LEFT JOIN internal.briefings AS briefings USING (request)
    WHERE len($item_ids::TEXT[]) = 0 OR item_id IN (SELECT unnest($item_ids::TEXT[]))
)
SELECT
    answer_hash, reference_hash, context,
    min(item_id) AS item_id,
    any_value(text) AS answer,
    any_value(reference) AS reference,
    any_value(CASE WHEN $reads_input THEN input ELSE '' END) AS input,
    any_value(task) AS task,
    bool_or(outcome IN ('ok', 'cut_off') AND words > 0) AS is_answer,
    arg_min(source, private) AS source,
    bool_and(private) AS is_private
FROM chosen
JOIN internal.answers USING (request)
JOIN internal.models USING (model)
ANTI JOIN (
    SELECT * FROM internal.pair_scores WHERE signature = $signature
) USING (answer_hash, reference_hash, context)
WHERE rank <= $ranks
    AND (coalesce(mode = $mode, true) OR is_baseline)
    AND (len($models::TEXT[]) = 0 OR list_contains($models::TEXT[], model))
GROUP BY answer_hash, reference_hash, context
ORDER BY is_private, max(started_at) DESC NULLS LAST, reference_hash, answer_hash, context
LIMIT $most;

-- name: frozen
SELECT scoring FROM internal.releases WHERE release = $release;
