-- The latest revision of an incident, with the verdict of validation.
CREATE OR REPLACE VIEW internal.current_revisions AS
WITH latest AS (
    SELECT
        source, incident_id, max(revision) AS revision, arg_min(seen_at, revision) AS first_seen_at,
        min(stored_at) AS first_stored_at
    FROM internal.revisions
    GROUP BY ALL
)
SELECT
    revisions.*,
    latest.first_seen_at,
    latest.first_stored_at,
    checks.suite_hash,
    checks.is_english,
    checks.reason AS quarantine_reason,
    checks.suite_hash IS NOT NULL AND checks.reason IS NULL AS is_valid
FROM latest
JOIN internal.revisions USING (source, incident_id, revision)
LEFT JOIN internal.checks USING (source, incident_id, revision);
