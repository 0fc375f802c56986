-- An item that may leave this home, with the title and address of the post that was labelled.
-- `release` is '' for the current data.
CREATE OR REPLACE VIEW internal.public_items AS
SELECT
    '' AS release, item_id, version, source, vendor, incident_id, task, input, reference, tier,
    split, provisional, items.started_at, failure_type, title, url
FROM internal.current_items AS items
LEFT JOIN (
    SELECT source, event_id AS incident_id, title, url
    FROM internal.standing_labels
    JOIN internal.current_revisions USING (source, incident_id)
    WHERE standing = 1
) USING (source, incident_id)
WHERE NOT private
UNION ALL
SELECT
    release, item_id, version, source, vendor, incident_id, task, input, reference, tier,
    split, false, started_at, failure_type, title, url
FROM internal.release_items
JOIN internal.item_versions USING (version);
