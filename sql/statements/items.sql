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
            OR condenser IS NOT DISTINCT FROM $condenser::TEXT
            OR (condenser = '' AND NOT list_contains($readable::TEXT[], source))
        )
    )
)
SELECT
    label_id, source, title, report, fallback_id, tier, label.version, coalesce(spans, []) AS spans,
    source IN (SELECT source FROM internal.sources WHERE kind = 'imported')
        AND post.status = 'postmortem'
        AND (tier = 'auto' OR (tier = 'single' AND author = 'import')) AS is_postmortem,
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

-- name: made_by_earlier_builder
-- The last proposals for the same reports as $labels, where another version made them.
WITH last_made AS (
    SELECT own.label_id, proposal.task, proposal.outcome, proposal.builder, proposal.version
    FROM internal.labels AS own
    JOIN internal.labels AS earlier USING (source, incident_id, revision, tier)
    JOIN internal.proposals AS proposal ON proposal.label_id = earlier.label_id
    WHERE own.label_id IN (SELECT unnest($labels::TEXT[]))
    QUALIFY row_number() OVER (
        PARTITION BY own.label_id, proposal.task ORDER BY earlier.labelled_at DESC, earlier.label_id
    ) = 1
)
SELECT label_id, task, outcome, input, reference
FROM last_made
LEFT JOIN internal.item_versions USING (version)
WHERE builder <> $builder;
