-- name: pending_labels
-- With $readable NULL, a proposal is taken however it was condensed.
WITH label AS MATERIALIZED (
    FROM internal.best_labels
),
proposed AS (
    SELECT label_id
    FROM internal.proposals AS proposal
    JOIN label USING (label_id)
    GROUP BY ALL
    HAVING bool_and(
        builder = $builder
        AND proposal.fallback_id IS NOT DISTINCT FROM label.fallback_id
        AND (
            $readable::TEXT[] IS NULL
            OR condenser = if(source IN $readable::TEXT[], $condenser::TEXT, '')
        )
    )
)
SELECT
    label_id, source, title, report, fallback_id, tier, coalesce(spans, []) AS spans,
    map_from_entries(list_filter(
        map_entries(MAP {
            'summary': summary, 'impact': impact, 'diagnosis': diagnosis,
            'root_cause': root_cause, 'mitigation': mitigation
        }),
        lambda entry: entry.value IS NOT NULL
    )) AS texts
FROM label
ANTI JOIN proposed USING (label_id)
JOIN internal.revisions AS post USING (source, incident_id, revision)
ORDER BY post.started_at DESC, label_id;
