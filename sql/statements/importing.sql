-- name: is_public
SELECT source FROM internal.sources WHERE source = $source AND NOT private
UNION ALL
SELECT source FROM internal.release_items
JOIN internal.releases USING (release)
WHERE source = $source AND NOT built_in;

-- name: outcomes
-- The items that each of these reports gave or, if none, why.
WITH made AS (
    SELECT incident_id, count(*) AS items, string_agg(task, ', ' ORDER BY task DESC) AS tasks
    FROM items
    WHERE source = $source
    GROUP BY ALL
),
refused AS (
    SELECT event_id AS incident_id, string_agg(DISTINCT reason, ' ' ORDER BY reason DESC) AS reason
    FROM internal.best_labels
    JOIN internal.proposals USING (label_id)
    WHERE source = $source
    GROUP BY ALL
)
SELECT
    incident_id,
    incidents.title,
    coalesce(made.items, 0) AS items,
    made.tasks,
    CASE
        WHEN made.items > 0 THEN NULL
        WHEN stage = 'quarantined' THEN 'Quarantined: ' || quarantine.reason
        WHEN stage = 'duplicate' THEN 'A duplicate of ' || duplicate_of
        WHEN stage = 'excluded' THEN 'An annotator excluded it.'
        ELSE coalesce(refused.reason, 'It has no label yet.')
    END AS reason
FROM incidents
LEFT JOIN quarantine USING (source, incident_id)
LEFT JOIN made USING (incident_id)
LEFT JOIN refused USING (incident_id)
WHERE source = $source AND incident_id IN (SELECT unnest($incident_ids::TEXT[]))
ORDER BY made.items IS NULL, incident_id;

-- name: declined
-- The reports of a source that a model labeller wrote no case of, and why.
SELECT DISTINCT incident_id, reason
FROM internal.declined_reports
JOIN internal.posts USING (source, incident_id, revision)
ANTI JOIN (FROM internal.standing_labels WHERE tier = 'model') USING (source, incident_id)
WHERE source = $source
ORDER BY ALL;

-- name: sources
SELECT
    source, vendor, kind, private,
    (SELECT count(DISTINCT incident_id) FROM internal.revisions WHERE source = sources.source) AS incidents,
    (SELECT count(*) FROM items WHERE source = sources.source) AS items
FROM internal.sources;

-- name: titles
SELECT incident_id, title FROM internal.current_revisions WHERE source = $source;

-- name: corrections
-- Each report's latest row from an edited sheet.
SELECT
    incident_id, started_at,
    struct_pack(symptoms, findings, cases.root_cause, cases.mitigation, failure_type) AS "case"
FROM internal.labels
JOIN internal.cases USING (label_id)
WHERE source = $source AND author = 'sheet'
QUALIFY row_number() OVER (PARTITION BY incident_id ORDER BY labelled_at DESC) = 1;

-- name: table_labels
SELECT label_id, incident_id, revision
FROM internal.labels
ANTI JOIN internal.withdrawn_labels USING (label_id)
WHERE source = $source AND incident_id IN (SELECT unnest($incident_ids::TEXT[]))
    AND author = 'import' AND tier = 'single';

-- name: proposals
-- What each report of a source gives for each task, held or not.
WITH parts AS (
    SELECT
        event_id AS incident_id, arg_min(symptoms, standing) AS symptoms,
        arg_min(findings, standing) AS findings
    FROM internal.standing_labels
    JOIN internal.cases USING (label_id)
    WHERE source = $source
    GROUP BY ALL
)
SELECT
    incidents.incident_id, incidents.started_at, symptoms, findings,
    list({task: task, outcome: outcome, reason: reason, reference: reference} ORDER BY task DESC)
        FILTER (task IS NOT NULL) AS proposals
FROM incidents
LEFT JOIN parts USING (incident_id)
LEFT JOIN internal.best_labels AS label
    ON (label.source, label.event_id) = (incidents.source, incidents.incident_id)
    AND label.excluded IS NULL
LEFT JOIN internal.proposals USING (label_id)
LEFT JOIN internal.item_versions ON item_versions.version = proposals.version
WHERE incidents.source = $source
GROUP BY ALL;
