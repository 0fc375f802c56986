-- An incident whose latest revision failed validation.
-- source: The source's name.
-- incident_id: The vendor's id.
-- title: The vendor's title.
-- url: The vendor's page.
-- reason: The expectations that it failed.
-- seen_at: When the failing revision was stored.
CREATE OR REPLACE VIEW quarantine AS
SELECT source, incident_id, title, url, quarantine_reason AS reason, seen_at
FROM internal.current_revisions
WHERE quarantine_reason IS NOT NULL;
