-- name: incidents
-- Those that an incident's or an item's id names, each with the revision that its label is of.
WITH named AS (
    SELECT source, incident_id FROM internal.revisions WHERE incident_id = $id
    UNION
    SELECT source, incident_id FROM internal.current_items WHERE item_id = $id
)
SELECT
    incident.source, incident.incident_id, incident.stage, incident.duplicate_of,
    coalesce(labelled.url, incident.url) AS url,
    coalesce(labelled.report, incident.report, '') AS report,
    label.label_id, label.tier, label.author, label.version, label.confidence, label.excluded,
    coalesce(label.spans, []) AS spans,
    coalesce(incident.duplicate_of, incident.incident_id) AS event_id
FROM named
JOIN incidents AS incident USING (source, incident_id)
LEFT JOIN internal.best_labels AS label
    ON label.source = incident.source
    AND label.event_id = coalesce(incident.duplicate_of, incident.incident_id)
LEFT JOIN internal.revisions AS labelled
    ON (labelled.source, labelled.incident_id, labelled.revision)
    = (label.source, label.incident_id, label.revision)
WHERE incident.source = coalesce($source, incident.source)
ORDER BY incident.source;

-- name: proposals
SELECT
    proposal.task, outcome, reason, versions.input, versions.reference,
    proposal.failure_type, item_id, split, provisional
FROM internal.proposals AS proposal
LEFT JOIN internal.item_versions AS versions USING (version)
LEFT JOIN items ON (items.source, items.incident_id, items.task) = ($source, $event, proposal.task)
WHERE label_id = $label
ORDER BY proposal.task DESC;

-- name: findings
SELECT position, topic, text FROM findings
WHERE source = $source AND incident_id = $event
ORDER BY position;

-- name: first_answers
SELECT model, mode, text, outcome FROM predictions WHERE item_id = $item AND rank = 1 ORDER BY ALL;
