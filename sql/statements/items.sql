-- name: undrafted
-- With $readable NULL, a draft is taken however it was condensed.
WITH label AS MATERIALIZED (
    FROM internal.best_labels
),
drafted AS (
    SELECT label_id
    FROM internal.drafts AS draft
    JOIN label USING (label_id)
    GROUP BY ALL
    HAVING bool_and(
        builder = $builder
        AND draft.fallback_id IS NOT DISTINCT FROM label.fallback_id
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
ANTI JOIN drafted USING (label_id)
JOIN internal.revisions AS post USING (source, incident_id, revision)
ORDER BY post.started_at DESC, label_id;
