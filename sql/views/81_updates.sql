-- One post in the timeline of an incident.
-- source: The source's name.
-- incident_id: The vendor's id.
-- position: Its place in the timeline, from 1.
-- posted_at: The time that the vendor gives it.
-- status: The vendor's status for it.
-- is_final_report: True for the last post of an incident whose final report is in.
-- text: What it says.
CREATE OR REPLACE VIEW updates AS
WITH posts AS (
    SELECT
        source, incident_id, report, has_final_report, len(updates) AS post_count,
        unnest(updates) AS post, generate_subscripts(updates, 1) AS position
    FROM internal.current_revisions
)
SELECT
    source,
    incident_id,
    position,
    post.posted_at,
    post.status,
    has_final_report AND position = post_count AS is_final_report,
    report[post.start + 1 : post."end"] AS text
FROM posts;
