-- name: unchecked_incidents
SELECT source, incident_id, revision, title, url, status, started_at, ended_at, report
FROM internal.current_revisions
WHERE suite_hash IS DISTINCT FROM $suite_hash;
