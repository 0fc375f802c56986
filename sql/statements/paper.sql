-- name: known
SELECT incident_id, current.revision, current.report, record_hash
FROM internal.current_revisions AS current
LEFT JOIN internal.paper_records USING (source, incident_id)
WHERE source = $source AND incident_id IN (SELECT unnest($incident_ids::TEXT[]));

-- name: outcomes
SELECT incident_id, stage, count(item_id) AS items
FROM incidents
LEFT JOIN (SELECT source, incident_id AS event_id, item_id FROM items) AS items
    ON items.source = incidents.source AND event_id = coalesce(duplicate_of, incident_id)
WHERE incidents.source = $source AND incident_id IN (SELECT unnest($incident_ids::TEXT[]))
GROUP BY ALL
ORDER BY incident_id;

-- name: exported
-- Events with items or with people's labels, and imported incidents unless people relabelled them.
WITH own AS MATERIALIZED (
    SELECT source, event_id, label_id
    FROM internal.best_labels
    WHERE label_id NOT IN (SELECT label_id FROM internal.paper_records) AND (
        tier IN ('single', 'consensus')
        OR label_id IN (SELECT label_id FROM internal.proposals WHERE outcome = 'included')
    )
),
chosen AS (
    SELECT source, event_id, event_id AS id, label_id, NULL AS rest FROM own
    UNION ALL
    SELECT source, event_id, incident_id, label_id, rest
    FROM internal.paper_records
    LEFT JOIN internal.posts USING (source, incident_id)
    ANTI JOIN own USING (source, event_id)
)
SELECT
    chosen.event_id, chosen.id, chosen.rest, labels.* EXCLUDE (spans),
    post.title, post.severity, post.status, post.report, post.updates,
    post.started_at AS vendor_started_at, post.ended_at AS vendor_ended_at
FROM chosen
JOIN internal.labels AS labels USING (source, label_id)
JOIN internal.revisions AS post USING (source, incident_id, revision)
JOIN internal.sources AS sources USING (source)
WHERE NOT sources.private
ORDER BY source, id;
