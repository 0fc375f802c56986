-- name: pending
WITH waiting AS MATERIALIZED (
    SELECT source, event_id, label_id, fallback_id
    FROM internal.best_labels AS best
    WHERE NOT EXISTS (
        FROM internal.proposals AS made
        WHERE made.label_id = best.label_id
            AND made.fallback_id IS NOT DISTINCT FROM best.fallback_id
    )
)
SELECT
    waiting.label_id, fallback_id,
    list((tier, struct_pack(
        symptoms, cases.root_cause, cases.mitigation, failure_type
    )) ORDER BY standing) AS cases
FROM waiting
JOIN internal.standing_labels AS standing_labels USING (source, event_id)
LEFT JOIN internal.cases AS cases ON cases.label_id = standing_labels.label_id
GROUP BY ALL
ORDER BY ALL;

-- name: count_held
-- The items that the default labeller holds, and that nobody has written or excluded since.
SELECT count(*)
FROM internal.best_labels AS best
JOIN internal.proposals AS made USING (label_id)
WHERE made.tier = 'auto' AND made.outcome = 'held' AND best.excluded IS NULL;

-- name: earlier
-- What another program or version last made of the same reports as $labels, and what its
-- questions cost. People's corrections and vendors' revisions are no news, and are left out.
WITH last_made AS MATERIALIZED (
    SELECT
        own.label_id, task, outcome, proposal.version,
        sha256(source || '/' || event_id || '/' || task)[:16] AS item_id
    FROM internal.labels AS own
    JOIN internal.labels AS earlier USING (source, incident_id, revision)
    JOIN internal.proposals AS proposal ON proposal.label_id = earlier.label_id
    JOIN internal.posts USING (source, incident_id)
    WHERE own.label_id IN (SELECT unnest($labels::TEXT[]))
        AND own.tier IN ('auto', 'model') AND earlier.tier IN ('auto', 'model')
    QUALIFY row_number() OVER (
        PARTITION BY own.label_id, task ORDER BY earlier.labelled_at DESC, earlier.label_id
    ) = 1
),
paid AS (
    SELECT item_id, input_hash, count(DISTINCT request) AS questions, sum(dollars) AS dollars
    FROM internal.active_questions
    JOIN internal.models USING (model)
    LEFT JOIN internal.bills USING (request)
    WHERE release = '' AND NOT is_baseline
    GROUP BY ALL
)
SELECT
    label_id, task, outcome, input, reference,
    coalesce(questions, 0) AS questions, coalesce(dollars, 0) AS dollars
FROM last_made
LEFT JOIN internal.item_versions USING (version)
LEFT JOIN paid USING (item_id, input_hash);
