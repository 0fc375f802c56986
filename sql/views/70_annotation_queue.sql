-- An event that waits for people to label it.
-- position: Its place in the queue, from 1.
-- source: The source's name.
-- incident_id: The event's first post.
-- title: The vendor's title.
-- reason: Why it is queued.
CREATE OR REPLACE VIEW annotation_queue AS
SELECT
    row_number() OVER (
        ORDER BY stage = 'held' DESC, confidence, started_at DESC, source, incident_id
    ) AS position,
    source,
    incident_id,
    title,
    CASE stage WHEN 'held' THEN 'held' ELSE 'new' END AS reason
FROM incidents
JOIN labels USING (source, incident_id)
WHERE stage IN ('included', 'held') AND tier <> 'consensus';
