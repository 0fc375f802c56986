-- Every incident id ever seen, as it stands now.
-- source: The source's name.
-- incident_id: The vendor's id.
-- title: The vendor's title.
-- url: The vendor's page.
-- severity: The vendor's word for how bad it was.
-- status: The vendor's last status.
-- started_at: When it began, with people's corrections.
-- ended_at: When it ended, with people's corrections; NULL when open or unknown.
-- report: The title and every update as plain text, oldest first.
-- revision: How many different versions have been seen.
-- first_seen_at: When it was first stored.
-- duplicate_of: The first post of the same event in the same source, if this is a later one.
-- stage: included, or why not: quarantined, maintenance, open, duplicate, not_english, no_answer, held, excluded.
CREATE OR REPLACE VIEW incidents AS
WITH outcomes AS (
    SELECT
        label_id,
        bool_or(outcome = 'included') AS any_included,
        bool_or(outcome = 'held') AS any_held
    FROM internal.proposals
    GROUP BY ALL
)
SELECT
    post.source,
    post.incident_id,
    post.title,
    post.url,
    post.severity,
    post.status,
    coalesce(label.started_at, post.started_at) AS started_at,
    coalesce(label.ended_at, post.ended_at) AS ended_at,
    post.report,
    post.revision,
    post.first_seen_at,
    nullif(posts.event_id, post.incident_id) AS duplicate_of,
    CASE
        WHEN post.quarantine_reason IS NOT NULL THEN 'quarantined'
        WHEN post.is_maintenance THEN 'maintenance'
        WHEN post.is_open THEN 'open'
        WHEN posts.event_id <> post.incident_id THEN 'duplicate'
        WHEN label.excluded IS NOT NULL THEN 'excluded'
        WHEN outcomes.any_included THEN 'included'
        WHEN outcomes.any_held THEN 'held'
        WHEN NOT posts.has_english_post THEN 'not_english'
        ELSE 'no_answer'
    END AS stage
FROM internal.current_revisions AS post
LEFT JOIN internal.posts AS posts USING (source, incident_id)
LEFT JOIN internal.standing_labels AS label
    ON (label.source, label.event_id) = (post.source, post.incident_id) AND label.standing = 1
LEFT JOIN outcomes USING (label_id);
