-- name: names
SELECT release FROM internal.releases;

-- name: list
SELECT release, created_at, items, test_items, content_hash, imported, sources, newest_incident
FROM releases
JOIN (SELECT release, stored_at FROM internal.releases) USING (release)
ORDER BY built_in, stored_at DESC, release;

-- name: named
-- Names that differ only in case would share a folder of the site on some file systems.
SELECT release AS name, content_hash, created_at, asking, scoring, built_in
FROM internal.releases
WHERE lower(release) = lower($release);

-- name: built_in
SELECT release FROM internal.releases WHERE built_in AND lower(release) = lower($release);

-- name: newest_made_here
SELECT release FROM internal.releases WHERE NOT imported ORDER BY stored_at DESC LIMIT 1;

-- name: items
WITH found AS (
    SELECT source, incident_id, list({'topic': topic, 'text': text} ORDER BY position) AS findings
    FROM findings
    WHERE $release = ''
    GROUP BY ALL
    UNION
    SELECT source, incident_id, findings FROM internal.release_items WHERE release = $release
)
SELECT
    item_id, source, vendor, incident_id, task, input, reference, tier, split, provisional,
    started_at, nullif(failure_type, '') AS failure_type, nullif(title, '') AS title,
    nullif(url, '') AS url, coalesce(findings, []) AS findings
FROM internal.public_items
LEFT JOIN found USING (source, incident_id)
WHERE release = $release
ORDER BY started_at DESC NULLS LAST, source, incident_id, task DESC;

-- name: answers
SELECT
    model, mode, cutoff::TEXT AS cutoff, open_weights, item_id, input_hash, source, task,
    list(text ORDER BY rank) AS answers,
    list(outcome ORDER BY rank) AS outcomes
FROM internal.active_questions
JOIN chosen_items USING (release, item_id, input_hash)
JOIN internal.answers USING (request)
JOIN internal.models USING (model)
WHERE NOT private AND NOT is_baseline AND coalesce(mode = $mode, true)
GROUP BY ALL
ORDER BY model, mode, item_id;
