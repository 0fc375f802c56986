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

-- name: release_items
-- Those of the incident that an id names: in the release that is named, or else in the newest
-- that has answers to them.
SELECT
    release, source, incident_id, url, findings, item_id, task, split, failure_type, input, reference
FROM internal.release_items
JOIN internal.releases USING (release)
JOIN internal.item_versions USING (version)
SEMI JOIN (
    FROM internal.release_items WHERE $id IN (item_id, incident_id)
) USING (release, source, incident_id)
WHERE release = coalesce($release, release) AND source = coalesce($source, source)
QUALIFY rank() OVER (
    ORDER BY release IN (SELECT release FROM internal.setups) DESC, built_in, stored_at DESC, release
) = 1
ORDER BY source, task DESC;

-- name: first_answers
WITH item AS MATERIALIZED (
    FROM internal.benchmark_items WHERE release = $release AND item_id = $item
)
SELECT model, mode, text, outcome, imported, coalesce(scores, []) AS scores
FROM internal.active_questions
JOIN item USING (release, item_id, input_hash)
JOIN internal.answers USING (request)
JOIN internal.entrants USING (release, model)
LEFT JOIN (
    SELECT model, mode, list({'metric': metric, 'top1': top1} ORDER BY metric) AS scores
    FROM internal.scores_on('item')
    GROUP BY ALL
) USING (model, mode)
WHERE rank = 1
ORDER BY model, mode;
